package swath

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/engine/store"
	"github.com/skybeam-project/skybeam/internal/swath/geotiff"
	"github.com/skybeam-project/skybeam/internal/swath/meteor"
	"github.com/skybeam-project/skybeam/internal/swath/warp"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Layout is what the surveys show: the job's scenes, and the map that they make.
type Layout struct {
	Sources []Source // in order of time
	Passes  []meteor.Pass
	Losses  meteor.Losses
	// Unreadable says why each scene that was left out could not be read.
	Unreadable []string
	// LeftOut does the same for other files, and for passes.
	LeftOut       []option.Message
	PassesOffDate int
	// Unfitted says that some scene's optics were never checked against the ground.
	Unfitted bool

	Channels []int
	Grid     warp.Grid
	Image    geotiff.Image
	// Covered is roughly how many pixels will have data, to measure progress by.
	Covered float64
}

// Source is a scene: in one of the plan's streams or, if it has no keys, in one of its files.
type Source struct {
	meteor.Cut
	Input int
}

// LayoutOf returns the layout that LayOut staged.
func LayoutOf(area *staging.Area) (*Layout, error) { return store.Get[Layout](area.Store, layoutName) }

// LayOut joins the named surveys into the job's layout, and returns the number of scenes.
func LayOut(area *staging.Area, names []string) (scenes int, err error) {
	plan, err := staging.PlanOf[Plan](area)
	if err != nil {
		return 0, err
	}
	var surveys []taskSurvey
	for _, name := range names {
		some, err := store.Take[[]taskSurvey](area.Store, name)
		if err != nil {
			return 0, err
		}
		surveys = append(surveys, *some...)
	}
	if int64(len(surveys)) != plan.Tasks() {
		return 0, fmt.Errorf("the runner delivered %d of the job's %d surveys", len(surveys), plan.Tasks())
	}
	slices.SortFunc(surveys, func(a, b taskSurvey) int { return cmp.Compare(a.Task, b.Task) })
	l := new(Layout)
	if err := l.findScenes(plan, surveys); err != nil {
		return 0, err
	}
	if plan.Map != nil {
		if err := l.planMap(plan.Map); err != nil {
			return 0, err
		}
	}
	return len(l.Sources), area.Store.Put(layoutName, l)
}

func (l *Layout) findScenes(plan *Plan, surveys []taskSurvey) error {
	var streams meteor.Plan
	var firstFault error
	for i := range plan.Streams {
		splits := make([]*meteor.Survey, splitsOf(&plan.Streams[i]))
		for split := range splits {
			splits[split] = surveys[split].Survey
		}
		surveys = surveys[len(splits):]
		if err := streams.Add(&plan.Streams[i], splits, &plan.Hints); err != nil {
			firstFault = cmp.Or(firstFault, err)
		}
		for _, cut := range streams.Cuts[len(l.Sources):] {
			l.Sources = append(l.Sources, Source{cut, i})
		}
	}
	l.Passes, l.Losses, l.PassesOffDate = streams.Passes, streams.Losses, streams.PassesOffDate
	for _, why := range plan.LeftOut {
		l.LeftOut = append(l.LeftOut, option.Sprintf("%s", why))
	}
	for _, fault := range streams.LeftOut {
		l.LeftOut = append(l.LeftOut, option.Sprintf("%s", fault))
	}
	for i, found := range surveys {
		if found.Scene == nil {
			l.Unreadable = append(l.Unreadable, found.Damage)
		} else {
			meteor.UpdatePointing(found.Scene)
			l.Sources = append(l.Sources, Source{meteor.Cut{Scene: *found.Scene}, i})
		}
	}
	if len(l.Sources) == 0 && firstFault != nil {
		return firstFault
	} else if len(l.Sources) == 0 {
		return errors.New(l.Unreadable[0] + "; make it again with skybeam scenes")
	}
	// Ties between views then fall the same way however the scenes were given.
	slices.SortStableFunc(l.Sources, func(a, b Source) int { return cmp.Compare(a.Scene.Start, b.Scene.Start) })
	l.Unfitted = slices.ContainsFunc(l.Sources, func(s Source) bool { return !s.Scene.Optics.Fitted })
	return nil
}
