package rule

import "strings"

// beside returns the name of another part of the SkyCoord that the position is from, as sc.obstime beside sc.ra, or "".
func (r *resolver) beside(part string) string {
	dot := strings.LastIndex(r.ra.Name, ".")
	if dot < 0 {
		return ""
	}
	return r.ra.Name[:dot+1] + part
}
