package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/skybeam-project/skybeam/pipelines"
)

// display shows a job's progress: as a bar on a terminal, and else as plain lines for a log.
type display struct {
	w      io.Writer
	bar    *progressbar.ProgressBar
	logged time.Time
}

const (
	barSteps    = 1000
	logInterval = 10 * time.Second
)

func newDisplay(w io.Writer) *display {
	d := &display{w: w, logged: time.Now()}
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		d.bar = progressbar.NewOptions(barSteps, progressbar.OptionSetWriter(w), progressbar.OptionSetWidth(30),
			progressbar.OptionClearOnFinish(), progressbar.OptionSetPredictTime(true))
	}
	return d
}

func (d *display) progress(p pipelines.Progress) {
	if d.bar != nil {
		d.bar.Describe(fmt.Sprintf("%-12s", p.Stage))
		_ = d.bar.Set(min(int(p.Done*barSteps), barSteps-1))
	} else if time.Since(d.logged) >= logInterval {
		d.logged = time.Now()
		d.log(fmt.Sprintf("%s, %.0f%% done", p.Stage, 100*p.Done))
	}
}

func (d *display) submitted(address string) {
	if d.bar == nil {
		d.log("submitted: " + address)
		return
	}
	d.clear()
	fmt.Fprintln(d.w, "Follow the job at", address)
}

func (d *display) log(message string) { fmt.Fprintln(d.w, time.Now().Format(time.RFC3339), message) }

func (d *display) clear() {
	if d.bar != nil {
		_ = d.bar.Clear()
	}
}
