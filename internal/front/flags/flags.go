// Package flags turns options that are given as text into jobs. The command's flags, the Python
// package's keywords and the service's parameters are all these, so they cannot drift apart.
package flags

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Mention returns the option that a flag's name stands for, with the number of the catalogue that it ends in.
func Mention(name string) option.Mention {
	stem := strings.TrimRight(name, "0123456789")
	n, _ := strconv.Atoi(name[len(stem):]) // 0 if there is none
	return option.Name(stem).Of(n)
}

// Nearest returns the flag whose name is most like typed, or "" if none is near.
func Nearest(f *pflag.FlagSet, typed string) string {
	var names []string
	f.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	return option.Nearest(typed, names)
}

// Choices returns the words that a flag takes, if it takes words.
func Choices(name string) []string { return strings.Fields(choices[Mention(name).Name]) }

// choices has the words that each flag takes, under its name without a catalogue's number.
var choices = map[option.Name]string{
	"find":        strings.Trim(fmt.Sprint(find.OfPairs()), "[]"),
	"join":        "1and2 all1 all2 1or2 1not2 2not1 1xor2 inner left right outer",
	"runner":      "direct prism flink spark",
	"unit":        "deg rad hour hhmmss",
	"frame":       "icrs galactic supergalactic ecliptic b1950 mixed",
	"error-level": "1sigma 90 95",
	"keep":        "all singles first mean min: max:",
	"sky":         "galaxy uniform field pole",
	"resampling":  "bilinear nearest",
	"mosaic":      "daylight nadir newest",
	"satellite":   "N2 N2-2 N2-3 N2-4",
}
