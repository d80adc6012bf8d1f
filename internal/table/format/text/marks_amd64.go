//go:build !purego

package text

import "golang.org/x/sys/cpu"

func findMarks(marks []uint32, text []byte, delimiter, newline byte) int {
	if cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT {
		return findMarksAVX2(marks[:len(text)], text, delimiter, newline)
	}
	return findMarksPortable(marks, text, delimiter, newline)
}

//go:noescape
func findMarksAVX2(marks []uint32, text []byte, delimiter, newline byte) int
