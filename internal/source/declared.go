package source

import "github.com/skybeam-project/skybeam/internal/source/frames"

// declaredPosition returns the position of a table whose owner vouches that it starts with ICRS degrees.
// Looking for evidence of anything else would be half of a small match.
func (s Spec) declaredPosition(f *openFile) (p Position, declared bool) {
	t, canSay := f.plain.(interface{ StartsInDegrees() bool })
	if !canSay || !t.StartsInDegrees() || s.Unit+s.Frame != "" {
		return p, false
	}
	s.Unit = "deg"
	p, err := s.positionOf(f.Info().Fields, &candidate{columns: [2]int{0, 1}, frame: frames.ICRS})
	return p, err == nil
}
