package flags

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/source/moc"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema/option"
)

// addRegionFlags adds the flags that select rows of the first catalogue by where they lie.
func addRegionFlags(f *pflag.FlagSet, region *healpix.Region) {
	f.Var(parsed[*healpix.Cone]{&region.Cone, "RA,DEC,RADIUS", func(s string) (*healpix.Cone, error) { return ParseCone(strings.Split(s, ",")) }},
		"cone", "keep only A's rows within a radius of a position in degrees, as in 56.75,24.12,1deg")
	f.Var(parsed[*healpix.Box]{&region.Box, "RA1,RA2,DEC1,DEC2", parseBox},
		"box", "keep only A's rows from RA1 eastwards to RA2 and from DEC1 to DEC2, in degrees")
}

// MOC adds the flag that selects them by a coverage map, which ReadMOC must then read.
func MOC(f *pflag.FlagSet, region *healpix.Region) {
	f.Var(&mocFlag{region: region}, "moc", "keep only A's rows in this coverage map, as FITS, text or JSON")
}

// mocFlag is a MOC's path. The file is read once the budget is known.
type mocFlag struct {
	region *healpix.Region
	path   string
}

func (m *mocFlag) String() string { return m.path }
func (m *mocFlag) Type() string   { return "file" }

func (m *mocFlag) Set(path string) error {
	m.path = path
	if path == "" {
		return errors.New("the name of the file is empty")
	}
	return nil
}

// ReadMOC sets the region, if the flags name a coverage map.
func ReadMOC(ctx context.Context, f *pflag.FlagSet, budget int64) (err error) {
	if flag := f.Lookup("moc"); flag != nil && flag.Value.String() != "" {
		m := flag.Value.(*mocFlag)
		if m.region.MOC, err = moc.Read(ctx, m.path, budget); err != nil {
			return option.Errorf("%s: %w", option.MOC, err)
		}
	}
	return nil
}

func parseDegrees(words []string) (values []float64, err error) {
	for _, word := range words {
		value, err := strconv.ParseFloat(strings.TrimSpace(word), 64)
		if err != nil {
			return nil, fmt.Errorf("%q is not a number of degrees", word)
		}
		values = append(values, value)
	}
	return values, nil
}

// ParseCone reads an RA, a Dec and a radius.
func ParseCone(words []string) (*healpix.Cone, error) {
	if len(words) != 3 {
		return nil, errors.New("write RA,DEC,RADIUS, as in 56.75,24.12,1deg")
	}
	ra, raErr := ParseCoordinate(words[0], 0)
	dec, err := ParseCoordinate(words[1], 1)
	if err = cmp.Or(raErr, err); err != nil {
		return nil, err
	}
	cone := &healpix.Cone{Centre: healpix.Point{RA: ra, Dec: dec}}
	if cone.Radius, err = healpix.ParseAngle(words[2]); err != nil {
		return nil, err
	}
	return cone, healpix.Region{Cone: cone}.Validate()
}

func parseBox(s string) (*healpix.Box, error) {
	edges, err := parseDegrees(strings.Split(s, ","))
	if err != nil || len(edges) != 4 {
		return nil, errors.New("write RA1,RA2,DEC1,DEC2 in degrees, as in 350,10,-5,5")
	}
	box := &healpix.Box{West: edges[0], East: edges[1], South: edges[2], North: edges[3]}
	return box, healpix.Region{Box: box}.Validate()
}

// ParseCoordinate returns in degrees an RA, for axis 0, or a Dec. A sexagesimal RA is in hours, unless it is marked as degrees.
func ParseCoordinate(word string, axis int) (float64, error) {
	angle, ok := textvalue.ParseSexagesimal([]byte(word))
	if !ok {
		degrees, err := strconv.ParseFloat(strings.TrimSpace(word), 64)
		if err != nil {
			return 0, fmt.Errorf("%q is not a number of degrees, or an angle such as 12:30:45.6", strings.TrimSpace(word))
		}
		return degrees, nil
	}
	if angle.Mark == 'h' || axis == 0 && angle.Mark == 0 {
		angle.Value *= 15
		if angle.Value > 360 {
			return 0, fmt.Errorf("%q is more than 24 hours; write degrees as in 187d30m or 187.5", word)
		}
	}
	return angle.Value, nil
}
