package service

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/front/flags"
	"github.com/skybeam-project/skybeam/service/internal/disk"
)

// coneParameters are those of a cone search, which must ignore any others.
var coneParameters = []string{"ra", "dec", "sr", "verb", "maxrec", "responseformat"}

// cone answers a Simple Cone Search, or sends one of the documents that describe it.
func (c *call) cone() error {
	name := strings.TrimSuffix(c.r.PathValue("name"), "/")
	document := path.Base(name)
	isDocument := slices.Contains(vosiDocuments, document)
	if isDocument {
		name = path.Dir(name)
	}
	searched, err := c.named("", name)
	if err != nil {
		return err
	}
	if isDocument {
		return c.vosi(document, []*served{searched})
	}
	c.isCone, c.refusesWithOK, c.only = true, true, coneParameters
	if err := c.readParameters(nil); err != nil {
		return err
	}
	asked, err := c.takeForm()
	if err != nil {
		return err
	}
	c.refusesWithOK = asked.isVOTable()
	around, err := c.takeCone("RA", "DEC", "SR")
	if err != nil {
		return err
	}
	if around.Radius > c.config.Limits.Cone {
		return invalid("SR", "SR is more than %.6g degrees, which is the limit", c.config.Limits.Cone.Degrees())
	}
	verbose := 1
	if c.take("verb") == "1" {
		verbose = 0
	}
	return c.spooled(func(spool *disk.Spool) (string, error) {
		ctx, cancel := c.withinTime()
		defer cancel()
		ctx, release := catalog.Keeping(ctx)
		defer release()
		var found *catalog.Table
		var shape *coneShape
		err := despiteChanges(ctx, []*served{searched}, func(editions []*edition) (err error) {
			found, shape = &catalog.Table{}, editions[0].cones[verbose]
			if around.Radius > 0 && asked.mostRows != 0 { // else the client asks only for the columns
				found, err = shape.view.Cone(ctx, around.Centre, around.Radius)
			}
			return err
		})
		if err != nil {
			return "", err
		}
		return asked.mediaType, c.encode(ctx, spool, asked, shape.reply(found, asked.isVOTable()))
	})
}

// takeCone reads a centre and a radius, in degrees, from the parameters of these names.
func (p *parameters) takeCone(ra, dec, radius string) (around healpix.Cone, err error) {
	var degrees [3]float64
	for i, name := range [...]string{ra, dec, radius} {
		text, bounds := p.take(name), [...][2]float64{{0, 360}, {-90, 90}, {0, 180}}[i]
		if text == "" {
			return around, invalid(name, "%s is missing; a cone needs %s, %s and %s, in degrees", name, ra, dec, radius)
		}
		degrees[i], err = strconv.ParseFloat(text, 64)
		if err != nil && name == radius {
			around.Radius, err = healpix.ParseAngle(text)
			degrees[i] = around.Radius.Degrees()
		} else if err != nil {
			degrees[i], err = flags.ParseCoordinate(text, i)
		}
		if err != nil || !(degrees[i] >= bounds[0] && degrees[i] <= bounds[1]) {
			return around, invalid(name, "%s is %.40q; it must be from %g to %g degrees", name, text, bounds[0], bounds[1])
		}
	}
	return healpix.Cone{Centre: healpix.Point{RA: degrees[0], Dec: degrees[1]}, Radius: healpix.Angle(degrees[2])}, nil
}
