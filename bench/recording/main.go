// Recording writes a synthetic Meteor-M stream, and its TLE beside it, for the benchmark and the interop tests.
package main

import (
	"errors"
	"flag"
	"io"
	"log"
	"os"

	"github.com/skybeam-project/skybeam/internal/swath/meteor/meteortest"
)

func main() {
	var pass meteortest.Pass
	var link meteortest.Link
	flags := flag.NewFlagSet("recording", flag.ExitOnError)
	flags.IntVar(&pass.Lines, "lines", 1200, "scan lines")
	flags.Float64Var(&pass.After, "after", 400, "seconds from the northward crossing of the equator, on 2026-03-01, to the first line")
	flags.Float64Var(&pass.Wavelength, "wavelength", 600e3, "of the picture's waves, in metres")
	flags.Float64Var(&pass.Noise, "noise", 0.01, "greatest error of a sample, as a share of full scale")
	flags.Uint64Var(&pass.Seed, "seed", 0, "of the noise")
	flags.Float64Var(&link.Decibels, "decibels", 4, "Eb/N0 of soft symbols")
	flags.BoolVar(&link.Differential, "differential", false, "code soft symbols as N2-2 and later do")
	flags.BoolVar(&link.Interleaved, "interleaved", false, "send soft symbols in the 80k mode")
	_ = flags.Parse(os.Args[1:]) // it exits on an error

	soft := func(w io.Writer) error {
		frames := meteortest.Bytes(pass.LRPT)
		meteortest.Randomise(frames)
		_, err := w.Write(link.Send(frames))
		return err
	}
	encode := map[string]func(io.Writer) error{"lrpt": pass.LRPT, "soft": soft, "hrpt": pass.HRPT, "kmss": pass.KMSS}[flags.Arg(0)]
	if encode == nil || flags.NArg() != 2 {
		log.Fatal("usage: recording [flags] lrpt|soft|hrpt|kmss FILE")
	}
	file, err := os.Create(flags.Arg(1))
	if err == nil {
		err = errors.Join(encode(file), file.Close(), os.WriteFile(flags.Arg(1)+".tle", []byte(meteortest.TLE()), 0o666))
	}
	if err != nil {
		log.Fatal(err)
	}
}
