// Package coast measures a scan against a coastline. Short pieces of the coast are slid over the
// image, and the one correction of the pointing is sought on which most of them agree.
package coast

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
)

// Point is a longitude and a latitude, in degrees.
type Point [2]float32

// Lines is a coastline. Which side is land does not matter.
type Lines [][]Point

// object is any GeoJSON object.
type object struct {
	Type                 string
	Features, Geometries []object
	Geometry             *object
	Coordinates          json.RawMessage
}

// Parse reads the lines, and the outlines of the polygons, in a GeoJSON text. It joins those that meet end to end.
func Parse(text []byte) (lines Lines, err error) {
	var root object
	if err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\uFEFF")), &root); err != nil {
		return nil, fmt.Errorf("it is not GeoJSON (%w); ogr2ogr -f GeoJSON converts a shapefile", err)
	}
	if err := lines.add(&root); err != nil {
		return nil, err
	}
	if len(lines) == 0 {
		return nil, errors.New("it has no lines or polygons; give a coastline, such as Natural Earth's")
	}
	return lines.joined(), nil
}

func (l *Lines) add(o *object) error {
	children := append(o.Features, o.Geometries...)
	if o.Geometry != nil {
		children = append(children, *o.Geometry)
	}
	for i := range children {
		if err := l.add(&children[i]); err != nil {
			return err
		}
	}
	polygons := []Lines{{nil}}
	target, hasLines := map[string]any{"LineString": &polygons[0][0], "MultiLineString": &polygons[0], "Polygon": &polygons[0], "MultiPolygon": &polygons}[o.Type]
	if !hasLines {
		return nil
	}
	if err := json.Unmarshal(o.Coordinates, target); err != nil {
		return fmt.Errorf("the coordinates of a %s are not those of one (%w)", o.Type, err)
	}
	for _, lines := range polygons {
		for _, line := range lines {
			for _, p := range line {
				if math.Abs(float64(p[0])) > 361 || math.Abs(float64(p[1])) > 90.001 {
					return fmt.Errorf("it has the position %v, which is not a longitude and a latitude; ogr2ogr -t_srs EPSG:4326 converts it", p)
				}
			}
			if len(line) > 1 {
				*l = append(*l, line)
			}
		}
	}
	return nil
}
