// Package option lets the code below an interface name one of the user's options without knowing how
// that interface spells it. The command writes --ra1, where a Go program has RA and a notebook ra1=.
package option

import (
	"fmt"
	"strconv"
)

// Name is an option. It is also the command's flag, without dashes or a catalogue's number.
type Name string

// The options of one catalogue.
const (
	RA             Name = "ra"
	Dec            Name = "dec"
	Unit           Name = "unit"
	Frame          Name = "frame"
	Columns        Name = "columns"
	Where          Name = "where"
	AcceptOverflow Name = "accept-overflow"
	PositionError  Name = "error"
	ErrorLevel     Name = "error-level"
	ErrorFloor     Name = "error-floor"
	Motion         Name = "pm"
	MOC            Name = "moc"
)

// The options of a match or a group. Epoch is also an option of one catalogue.
const (
	Radius       Name = "radius"
	Sigma        Name = "sigma"
	Epoch        Name = "epoch"
	Find         Name = "find"
	Neighbours   Name = "neighbours"
	Join         Name = "join"
	Counts       Name = "counts"
	Probability  Name = "probability"
	Completeness Name = "completeness"
	Suffixes     Name = "suffixes"
	Keep         Name = "keep"
	BlockRows    Name = "block-rows"
	CellOrder    Name = "order"
	Report       Name = "report"
)

// The options of an index.
const (
	Append   Name = "append"
	Margin   Name = "margin"
	LeafRows Name = "leaf-rows"
)

// The options of any job.
const (
	Output    Name = "output"
	Overwrite Name = "overwrite"
	IfChanged Name = "if-changed"
	Summary   Name = "summary"
	Memory    Name = "memory"
	Staging   Name = "staging"
)

// The options that choose a runner.
const (
	Runner     Name = "runner"
	Master     Name = "master"
	Endpoint   Name = "endpoint"
	Jars       Name = "jars"
	WorkerPath Name = "worker-path"
	Workers    Name = "workers"
)

// The options of a job on satellite recordings, and of its map.
const (
	TLE          Name = "tle"
	Date         Name = "date"
	Satellite    Name = "satellite"
	IgnoreParity Name = "ignore-parity"
	Channels     Name = "channels"
	Camera       Name = "camera"
	BBox         Name = "bbox"
	Resolution   Name = "resolution"
	Resampling   Name = "resampling"
	Quicklook    Name = "quicklook"
)

// The options of a synthetic sky.
const (
	Sky       Name = "sky"
	Footprint Name = "footprint"
)

// Mention is an option as a message names it.
type Mention struct {
	Name Name
	// Catalogue counts from 1. It is 0 for an option of the whole job.
	Catalogue int
	// Value, if set, is what the message says that the option is or should be.
	Value string
}

// Of returns the option of a catalogue, counted from 1.
func (n Name) Of(catalogue int) Mention { return Mention{Name: n, Catalogue: catalogue} }

// As returns the option with a value.
func (n Name) As(value any) Mention { return Mention{Name: n}.As(value) }

// As returns the option with a value.
func (m Mention) As(value any) Mention {
	m.Value = fmt.Sprint(value)
	return m
}

// Numbered returns the name with its catalogue's number, if it has one: ra1.
func (m Mention) Numbered() string {
	if m.Catalogue == 0 {
		return string(m.Name)
	}
	return string(m.Name) + strconv.Itoa(m.Catalogue)
}
