// Package warp puts scenes on a grid of longitude and latitude. It works
// backwards, asking of each pixel of the map where the scene saw it, so the
// map has no holes, and the poles and the antimeridian are nothing special.
package warp

import (
	"math"

	"github.com/golang/geo/r3"

	"github.com/skybeam-project/skybeam/internal/swath/orbit"
	"github.com/skybeam-project/skybeam/schema"
)

const (
	degree = math.Pi / 180
	// squash is the square of the Earth's polar radius over its equatorial one.
	squash = (1 - orbit.Flattening) * (1 - orbit.Flattening)
)

// pose is the scan plane at one moment. Between two that are a second apart, a straight line is wrong by a metre.
type pose struct {
	position r3.Vector
	up, left r3.Vector // in the plane
	forward  r3.Vector // square to it
}

// Geometry links a scene's pixels with the ground. Columns and lines are whole at the pixels' centres.
type Geometry struct {
	scene    *schema.Scene
	poses    []pose
	lineZero float64 // in seconds after the first pose
}

func vector(v [3]float64) r3.Vector { return r3.Vector{X: v[0], Y: v[1], Z: v[2]} }

// NewGeometry prepares for a scene.
func NewGeometry(s *schema.Scene) *Geometry {
	g := &Geometry{scene: s, lineZero: s.Start + s.Optics.Delay - float64(s.Navigation.Start)}
	sinYaw, cosYaw := math.Sincos(s.Optics.Yaw * degree)
	for _, state := range s.Navigation.States {
		up := vector(state.Position).Normalize()
		left := up.Cross(vector(state.Velocity)).Normalize()
		left = left.Mul(cosYaw).Add(left.Cross(up).Mul(sinYaw))
		g.poses = append(g.poses, pose{vector(state.Position), up, left, left.Cross(up)})
	}
	return g
}

func (g *Geometry) between(k int, f float64) (position, up, left r3.Vector) {
	a, b := &g.poses[k], &g.poses[k+1]
	mix := func(a, b r3.Vector) r3.Vector { return a.Add(b.Sub(a).Mul(f)) }
	return mix(a.position, b.position), mix(a.up, b.up), mix(a.left, b.left)
}

// Ground returns where a pixel looks, in degrees. A look past the Earth's limb gets a place near it.
func (g *Geometry) Ground(column, line float64) (lon, lat float64) {
	t := g.lineZero + line*g.scene.LinePeriod
	k := min(max(int(t), 0), len(g.poses)-2)
	from, up, left := g.between(k, t-float64(k))
	sin, cos := math.Sincos(g.scene.Angle(column))
	ray := left.Mul(sin).Sub(up.Mul(cos))
	dot := func(a, b r3.Vector) float64 { return a.X*b.X + a.Y*b.Y + a.Z*b.Z/squash }
	a, b, c := dot(ray, ray), dot(ray, from), dot(from, from)-orbit.EquatorRadius*orbit.EquatorRadius
	p := from.Add(ray.Mul((-b - math.Sqrt(max(b*b-a*c, 0))) / a))
	return math.Atan2(p.Y, p.X) / degree, math.Atan2(p.Z, squash*math.Hypot(p.X, p.Y)) / degree
}

// parallel returns the radius of a latitude's circle, and its height above the equator.
func parallel(lat float64) (radius, z float64) {
	sin, cos := math.Sincos(lat * degree)
	n := orbit.EquatorRadius / math.Sqrt(cos*cos+squash*sin*sin)
	return n * cos, n * squash * sin
}

// Pixel returns the column and line that see a place, which may lie some way outside the scene.
func (g *Geometry) Pixel(lon, lat float64) (column, line float64, ok bool) {
	radius, z := parallel(lat)
	sin, cos := math.Sincos(lon * degree)
	return g.locate(r3.Vector{X: radius * cos, Y: radius * sin, Z: z})
}

// locate finds the moment at which the scan plane, which holds the Earth's centre, sweeps over a point.
func (g *Geometry) locate(p r3.Vector) (column, line float64, ok bool) {
	last := len(g.poses) - 2
	for k, tries := last/2, 0; tries < 8; tries++ {
		ahead := p.Dot(g.poses[k].forward)
		closing := ahead - p.Dot(g.poses[k+1].forward)
		if !(closing > 1) { // on the far side of the Earth
			break
		}
		f := ahead / closing
		if f < -1e-6 || f > 1+1e-6 {
			next := int(min(max(float64(k)+f, 0), float64(last)))
			if next == k {
				break
			}
			k = next
			continue
		}
		from, up, left := g.between(k, f)
		ray := p.Sub(from)
		if ray.X*p.X+ray.Y*p.Y+ray.Z*p.Z/squash >= 0 { // below the horizon
			break
		}
		return g.scene.Column(math.Atan(-ray.Dot(left) / ray.Dot(up))), (float64(k) + f - g.lineZero) / g.scene.LinePeriod, true
	}
	return 0, 0, false
}

// Footprint returns a box that holds the scene.
func (g *Geometry) Footprint() Box {
	width, lines := float64(g.scene.Width), float64(g.scene.Lines)
	middle, _ := g.Ground(width/2, lines/2)
	box := Box{West: middle, East: middle, South: 90, North: -90}
	const steps = 256
	for i := range steps + 1 {
		x, y := width*float64(i)/steps-0.5, lines*float64(i)/steps-0.5
		for _, p := range [][2]float64{{x, -0.5}, {x, lines - 0.5}, {-0.5, y}, {width - 0.5, y}} {
			lon, lat := g.Ground(p[0], p[1])
			lon = middle + math.Remainder(lon-middle, 360)
			box = Box{min(box.West, lon), min(box.South, lat), max(box.East, lon), max(box.North, lat)}
		}
	}
	// Close to a pole, the outline's steps are too long to be trusted.
	for _, pole := range []float64{-90, 90} {
		x, y, ok := g.Pixel(0, pole)
		if ok && x >= -1 && x <= width && y >= -1 && y <= lines || max(box.North*pole, box.South*pole) > 89*90 {
			box = Box{-180, min(box.South, pole), 180, max(box.North, pole)}
		}
	}
	return box
}
