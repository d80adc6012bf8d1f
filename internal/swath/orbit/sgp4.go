package orbit

import (
	"errors"
	"math"

	"github.com/golang/geo/r3"
)

// WGS-72, to which element sets are fitted. Inside SGP4 lengths are in Earth radii and times in minutes.
const (
	radiusKm   = 6378.135
	j2, j3, j4 = 0.001082616, -0.00000253881, -0.00000165597
)

var ke = 60 / math.Sqrt(radiusKm*radiusKm*radiusKm/398600.8)

// errDeepSpace refuses the orbits that need SDP4.
var errDeepSpace = errors.New("the element set is not that of a low orbit")

var errDecayed = errors.New("by its element set, the satellite has decayed by then")

// SGP4 is the near-Earth model of Spacetrack Report 3, with the revisions of
// Vallado and others (2006). The coefficients have the report's names.
type SGP4 struct {
	tle                                TLE
	motion, axis                       float64 // Brouwer's means
	anomalyRate, perigeeRate, nodeRate float64
	eta, c1, c4, c5, d2, d3, d4        float64
	nodeDrag, perigeeDrag, anomalyDrag float64
	l3, l4, l5                         float64 // of the powers of time in the mean longitude
}

// NewSGP4 prepares the model for an element set.
func NewSGP4(tle TLE) (*SGP4, error) {
	e := tle.Eccentricity
	sinI, cosI := math.Sincos(tle.Inclination)
	theta2, beta2 := cosI*cosI, 1-e*e
	theta4, beta, con41 := theta2*theta2, math.Sqrt(beta2), 3*theta2-1

	a1 := math.Pow(ke/tle.Motion, 2.0/3)
	k := 0.75 * j2 * con41 / (beta * beta2)
	delta := k / (a1 * a1)
	a0 := a1 * (1 - delta*delta - delta*(1.0/3+134*delta*delta/81))
	n := tle.Motion / (1 + k/(a0*a0))
	if !(n > 2*math.Pi/225) {
		return nil, errDeepSpace
	}
	a := math.Pow(ke/n, 2.0/3)
	m := &SGP4{tle: tle, motion: n, axis: a}

	perigeeKm := (a*(1-e) - 1) * radiusKm
	sKm := min(max(perigeeKm-78, 20), 78)
	s := sKm/radiusKm + 1
	xi := 1 / (a - s)
	m.eta = a * e * xi
	eta2, eEta := m.eta*m.eta, e*m.eta
	psi2 := math.Abs(1 - eta2)
	coef := math.Pow((120-sKm)/radiusKm*xi, 4)
	coef1 := coef / math.Pow(psi2, 3.5)
	m.c1 = tle.Drag * coef1 * n * (a*(1+1.5*eta2+eEta*(4+eta2)) + 0.375*j2*xi/psi2*con41*(8+3*eta2*(8+eta2)))
	m.c4 = 2 * n * coef1 * a * beta2 * (m.eta*(2+0.5*eta2) + e*(0.5+2*eta2) - j2*xi/(a*psi2)*
		(-3*con41*(1-2*eEta+eta2*(1.5-0.5*eEta))+0.75*(1-theta2)*(2*eta2-eEta*(1+eta2))*math.Cos(2*tle.Perigee)))

	p2 := a * a * beta2 * beta2
	first := 1.5 * j2 * n / p2
	second, fourth := 0.5*first*j2/p2, -0.46875*j4*n/(p2*p2)
	m.anomalyRate = n + 0.5*first*beta*con41 + 0.0625*second*beta*(13-78*theta2+137*theta4)
	m.perigeeRate = -0.5*first*(1-5*theta2) + 0.0625*second*(7-114*theta2+395*theta4) + fourth*(3-36*theta2+49*theta4)
	m.nodeRate = (-first + 0.5*second*(4-19*theta2) + 2*fourth*(3-7*theta2)) * cosI
	m.nodeDrag = -3.5 * beta2 * first * cosI * m.c1
	if perigeeKm < 220 { // the model leaves out the higher terms of drag here
		return m, nil
	}
	if e > 1e-4 {
		m.perigeeDrag = tle.Drag * -2 * coef * xi * j3 / j2 * n * sinI / e * math.Cos(tle.Perigee)
		m.anomalyDrag = -2.0 / 3 * coef * tle.Drag / eEta
	}
	m.c5 = 2 * coef1 * a * beta2 * (1 + 2.75*(eta2+eEta) + eEta*eta2)
	c1Squared := m.c1 * m.c1
	m.d2 = 4 * a * xi * c1Squared
	third := m.d2 * xi * m.c1 / 3
	m.d3 = (17*a + s) * third
	m.d4 = 0.5 * third * a * xi * (221*a + 31*s) * m.c1
	m.l3 = m.d2 + 2*c1Squared
	m.l4 = 0.25 * (3*m.d3 + m.c1*(12*m.d2+10*c1Squared))
	m.l5 = 0.2 * (3*m.d4 + 12*m.c1*m.d3 + 6*m.d2*m.d2 + 15*c1Squared*(2*m.d2+c1Squared))
	return m, nil
}

// At returns the state at a time.
func (m *SGP4) At(time float64) (State, error) {
	state, err := m.teme((time - m.tle.Epoch) / 60)
	return state.turned(siderealAngle(time)), err
}

// teme returns the state on SGP4's own inertial axes, t minutes after the epoch.
func (m *SGP4) teme(t float64) (State, error) {
	tle := &m.tle
	cube := func(anomaly float64) float64 { return math.Pow(1+m.eta*math.Cos(anomaly), 3) }
	anomaly := tle.Anomaly + m.anomalyRate*t
	drag := m.perigeeDrag*t + m.anomalyDrag*(cube(anomaly)-cube(tle.Anomaly))
	anomaly += drag
	perigee := tle.Perigee + m.perigeeRate*t - drag
	node := tle.Node + t*(m.nodeRate+t*m.nodeDrag)
	shrink := 1 - t*(m.c1+t*(m.d2+t*(m.d3+t*m.d4)))
	a := m.axis * shrink * shrink
	e := tle.Eccentricity - tle.Drag*(m.c4*t+m.c5*(math.Sin(anomaly)-math.Sin(tle.Anomaly)))
	if e >= 1 || e < -0.001 {
		return State{}, errDecayed
	}
	e = max(e, 1e-6)
	anomaly += m.motion * t * t * (1.5*m.c1 + t*(m.l3+t*(m.l4+t*m.l5)))

	// Long-period terms, then Kepler's equation.
	sinI, cosI := math.Sincos(tle.Inclination)
	long := -j3 / j2 * sinI / (a * (1 - e*e))
	ax, ay := e*math.Cos(perigee), e*math.Sin(perigee)+0.5*long
	mean := math.Mod(anomaly+perigee+0.25*long*ax*(3+5*cosI)/max(1+cosI, 1.5e-12), 2*math.Pi)
	var sinE, cosE float64
	for i, angle, step := 0, mean, 1.0; i < 10 && math.Abs(step) >= 1e-12; i++ {
		sinE, cosE = math.Sincos(angle)
		step = (mean - ay*cosE + ax*sinE - angle) / (1 - cosE*ax - sinE*ay)
		angle += min(max(step, -0.95), 0.95)
	}

	// Short-period terms.
	eCos, eSin, beta2 := ax*cosE+ay*sinE, ax*sinE-ay*cosE, 1-ax*ax-ay*ay
	p, r, beta := a*beta2, a*(1-eCos), math.Sqrt(beta2)
	u := math.Atan2(sinE-ay-ax*eSin/(1+beta), cosE-ax+ay*eSin/(1+beta))
	sin2u, cos2u := math.Sincos(2 * u)
	k1, k2, theta2 := 0.5*j2/p, 0.5*j2/(p*p), cosI*cosI
	radius := r*(1-1.5*k2*beta*(3*theta2-1)) + 0.5*k1*(1-theta2)*cos2u
	if !(radius >= 1) {
		return State{}, errDecayed
	}
	rate := k1 / (a * math.Sqrt(a))
	outward := math.Sqrt(a)*eSin/r - rate*(1-theta2)*sin2u
	onward := math.Sqrt(p)/r + rate*((1-theta2)*cos2u+1.5*(3*theta2-1))
	sinU, cosU := math.Sincos(u - 0.25*k2*(7*theta2-1)*sin2u)
	sinN, cosN := math.Sincos(node + 1.5*k2*cosI*sin2u)
	sinI, cosI = math.Sincos(tle.Inclination + 1.5*k2*cosI*sinI*cos2u)
	toNode, toApex := r3.Vector{X: cosN, Y: sinN}, r3.Vector{X: -sinN * cosI, Y: cosN * cosI, Z: sinI}
	up, forward := toApex.Mul(sinU).Add(toNode.Mul(cosU)), toApex.Mul(cosU).Sub(toNode.Mul(sinU))
	return State{up.Mul(radius * radiusKm * 1000), up.Mul(outward).Add(forward.Mul(onward)).Mul(radiusKm * 1000 * ke / 60)}, nil
}
