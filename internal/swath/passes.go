package swath

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/skybeam-project/skybeam/internal/swath/meteor"
	"github.com/skybeam-project/skybeam/internal/swath/warp"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// scenePass is the scenes of one pass. Scene files do not name their pass, so it is told from their times and channels.
type scenePass struct {
	*schema.Scene     // the first
	number        int // in the streams' plan, or 0
	sources       []int
	end           float64
	received      int // lines
	sunlit        bool
}

func passesOf(sources []Source) (passes []scenePass) {
	for i := range sources {
		s := &sources[i].Scene
		at := slices.IndexFunc(passes, func(p scenePass) bool {
			return p.number == sources[i].Pass && s.Start < p.end+meteor.LongestGap && s.Satellite == p.Satellite &&
				s.Width == p.Width && s.Bits == p.Bits && slices.Equal(s.Channels, p.Channels)
		})
		if at < 0 {
			at, passes = len(passes), append(passes, scenePass{Scene: s, number: sources[i].Pass})
		}
		p := &passes[at]
		p.sources, p.end, p.received = append(p.sources, i), s.LineTime(float64(s.Lines)), p.received+s.Strips*schema.StripLines
		p.sunlit = p.sunlit || s.IsPlaced() && warp.Sunlit(s)
	}
	return passes
}

func (p *scenePass) name() string {
	return fmt.Sprintf("the pass of %s at %s UTC", p.Satellite, meteor.Clock(meteor.UTC(p.Start)))
}

func cameraOf(s *schema.Scene) int {
	if s.Camera == nil {
		return 0
	}
	return *s.Camera
}

// sweepsOf returns the numbers of the scenes of each sweep, which is what one camera saw of one pass.
func sweepsOf(sources []Source) (sweeps [][]int) {
	for _, p := range passesOf(sources) {
		byCamera := map[int][]int{}
		for _, number := range p.sources {
			camera := cameraOf(&sources[number].Scene)
			byCamera[camera] = append(byCamera[camera], number)
		}
		for _, camera := range slices.Sorted(maps.Keys(byCamera)) {
			sweeps = append(sweeps, byCamera[camera])
		}
	}
	return sweeps
}

// lineOf returns the line at which a scene starts, counted from the start of an earlier one of its sweep.
func (l *Layout) lineOf(scene, from int) int {
	first := &l.Sources[from].Scene
	return int(math.Round((l.Sources[scene].Scene.Start - first.Start) / first.LinePeriod))
}

// NameOf gives names that sort by time, such as 20260214T183746Z-n2-3-lrpt.
func NameOf(start time.Time, satellite, kind string) string {
	layout := NameLayout
	if !meteor.IsDated(start) {
		layout = "150405Z"
	}
	// A scene file may say anything.
	words := strings.FieldsFunc(strings.ToLower(strings.TrimPrefix(satellite, "Meteor-M")+" "+kind), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	return start.Format(layout) + "-" + strings.Join(words, "-")
}

// NameLayout is that of the time with which a name begins.
const NameLayout = "20060102T150405Z"

// KindOf names a scene's link or, where there are two, its camera.
func KindOf(s *schema.Scene) string {
	if s.Camera != nil {
		return fmt.Sprint("kmss", *s.Camera)
	}
	return s.Link
}

// Window is a range of Unix seconds. Either end may be 0, for none.
type Window struct{ Since, Until float64 }

// Meets reports whether some of a span of time lies in the window.
func (w Window) Meets(start, end float64) bool {
	return (w.Since == 0 || end > w.Since) && (w.Until == 0 || start < w.Until)
}

func (w Window) meetsLines(s *schema.Scene, first, count int) bool {
	return w.Meets(s.LineTime(float64(first)), s.LineTime(float64(first+count)))
}

// keepWithin drops the scenes and the passes that lie outside a window.
func (l *Layout) keepWithin(w Window) error {
	first, last := l.Sources[0].Scene.Start, l.Sources[len(l.Sources)-1].Scene
	l.Sources = slices.DeleteFunc(l.Sources, func(s Source) bool { return !w.meetsLines(&s.Scene, 0, s.Scene.Lines) })
	l.Passes = slices.DeleteFunc(l.Passes, func(p meteor.Pass) bool { return !w.Meets(meteor.Seconds(p.Start), meteor.Seconds(p.End)) })
	if len(l.Sources) > 0 {
		return nil
	}
	return option.Errorf("nothing was received within %s and %s; the recordings run from %s to %s UTC",
		option.Since, option.Until, meteor.Clock(meteor.UTC(first)), meteor.Clock(meteor.UTC(last.LineTime(float64(last.Lines)))))
}
