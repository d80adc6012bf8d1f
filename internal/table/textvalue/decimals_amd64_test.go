//go:build !purego

package textvalue

import (
	"strings"
	"testing"

	"golang.org/x/sys/cpu"
)

func TestVectorCodeReadsPlainDecimals(t *testing.T) {
	if !cpu.X86.HasAVX2 {
		t.Skip("the processor has no AVX2")
	}
	got := make([]float64, 2)
	ParseDecimals(got, []byte(strings.Repeat(" ", 40)+"251.5228735058172,-0.25"), []Span{{40, 57}, {58, 63}})
	if got[0] != 251.5228735058172 || got[1] != -0.25 {
		t.Error(got)
	}
}
