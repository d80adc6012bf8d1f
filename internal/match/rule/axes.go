package rule

import (
	"strings"

	"github.com/skybeam-project/skybeam/internal/source"
)

// axesOf returns what turns the direction that some quantities give to ICRS. One quantity alone gives none.
func axesOf(s *source.Scanner, parts []Quantity) (source.Axes, error) {
	if len(parts) < 2 {
		return nil, nil
	}
	names := make([]string, len(parts))
	for i := range parts {
		names[i] = parts[i].Name
	}
	return s.AxesOf(names...)
}

// savedMotion returns the columns of the motion that astropy saved with the position, as sc.pm_dec beside sc.ra, or nil.
func (r *resolver) savedMotion() []string {
	dot := strings.LastIndex(r.ra.Name, ".") + 1
	for _, axes := range [][2]string{{"ra", "dec"}, {"l", "b"}, {"lon", "lat"}, {"sgl", "sgb"}} {
		stem := r.ra.Name[:dot] + "pm_"
		if east, north := r.has(stem+axes[0]+"_cos"+axes[1]), r.has(stem+axes[1]); dot > 0 && east != "" && north != "" {
			return []string{east, north}
		}
	}
	return nil
}
