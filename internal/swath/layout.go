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
	// StrayPackets are damaged, and are in no scene.
	StrayPackets int64
	// Unreadable says why each scene that was left out could not be read.
	Unreadable []string
	// LeftOut does the same for other files, and for passes.
	LeftOut       []option.Message
	PassesOffDate int
	// Unfitted says that some scene's optics were never checked against the ground.
	Unfitted bool

	// Views lists the scenes that are measured against the coast together, and Coast is what came of that.
	Views [][]int
	Coast []CoastCheck

	Sheets []Sheet
	// Unplaced says why the TLEs did not serve a pass that is pictured without an orbit. After only a survey, it says why passes were left out.
	Unplaced []option.Message

	Channels []int
	Grid     warp.Grid
	Image    geotiff.Image
	// Covered is roughly how many pixels will have data, to measure progress by.
	Covered float64
}

// Source is a scene: in the plan's streams or, if it has no keys, in one of its files.
type Source struct {
	meteor.Cut
	File int
	// Sheet is the pictures that it is drawn in. It has so many Rows of them, up to the next scene's start.
	Sheet, Rows int
}

// LayoutOf returns the layout that LayOut staged.
func LayoutOf(area *staging.Area) (*Layout, error) { return store.Get[Layout](area.Store, layoutName) }

// LayOut joins the named surveys into the job's layout. It returns the number of the next stage's tasks:
// the views if there is a coast, 1 if the job ends here, and else the scenes.
func LayOut(area *staging.Area, names []string) (tasks int, err error) {
	plan, streams, err := planOf(area)
	if err != nil {
		return 0, err
	}
	surveys, err := takeNotes[taskSurvey](area, names, int(plan.Tasks()))
	if err != nil {
		return 0, err
	}
	l := new(Layout)
	switch err := l.findScenes(plan, streams, surveys); {
	case plan.SurveyOnly: // its faults are all in LeftOut
		return 1, area.Store.Put(layoutName, l)
	case errors.Is(err, meteor.ErrUnplaced):
		return 0, fmt.Errorf("%w. To see it without a map, use skybeam images", err)
	case err != nil:
		return 0, err
	}
	if plan.Map != nil {
		if err := l.keepWithin(plan.Map.Window); err != nil {
			return 0, err
		}
		for i := range l.Sources {
			plan.Map.Correction.Apply(&l.Sources[i].Scene)
		}
	}
	if plan.Coast == nil {
		return l.finish(area, plan)
	}
	l.planViews()
	return len(l.Views), area.Store.Put(draftName, l)
}

// finish plans what is made of the scenes, and stages the layout. It returns the number of scenes.
func (l *Layout) finish(area *staging.Area, plan *Plan) (scenes int, err error) {
	if plan.Pictures != nil {
		err = l.planPictures(plan.Pictures)
	} else {
		l.Unfitted = slices.ContainsFunc(l.Sources, func(s Source) bool { return !s.Scene.Optics.Fitted })
	}
	if plan.Map != nil {
		err = l.planMap(plan.Map)
	}
	if err != nil {
		return 0, err
	}
	return len(l.Sources), area.Store.Put(layoutName, l)
}

func (l *Layout) findScenes(plan *Plan, toRead []meteor.Stream, surveys []taskSurvey) error {
	splits := make([][]*meteor.Survey, len(toRead))
	for i := range splits {
		for range splitsOf(&plan.Streams[i]) {
			splits[i], surveys = append(splits[i], &surveys[0].Survey), surveys[1:]
		}
	}
	streams, firstFault := meteor.NewPlan(toRead, splits, &plan.Hints)
	for _, cut := range streams.Cuts {
		l.Sources = append(l.Sources, Source{Cut: cut})
	}
	l.Passes, l.Losses, l.StrayPackets, l.PassesOffDate = streams.Passes, streams.Losses, streams.StrayPackets, streams.PassesOffDate
	for _, fault := range streams.Unplaced {
		l.Unplaced = append(l.Unplaced, option.Sprintf("%s", fault))
	}
	for _, why := range plan.LeftOut {
		l.LeftOut = append(l.LeftOut, option.Sprintf("%s", why))
	}
	for _, fault := range streams.LeftOut {
		l.LeftOut = append(l.LeftOut, option.Sprintf("%s", fault))
		if plan.SurveyOnly && errors.Is(fault, meteor.ErrUnplaced) {
			l.Unplaced = append(l.Unplaced, option.Sprintf("%s", fault))
		}
	}
	for i, found := range surveys {
		if found.Scene == nil {
			l.Unreadable = append(l.Unreadable, found.Damage)
		} else {
			meteor.UpdatePointing(found.Scene)
			l.Sources = append(l.Sources, Source{Cut: meteor.Cut{Scene: *found.Scene}, File: i})
		}
	}
	if len(l.Sources) == 0 && firstFault != nil {
		return firstFault
	} else if len(l.Sources) == 0 {
		return errors.New(l.Unreadable[0] + "; make it again with skybeam scenes")
	}
	// Ties between views then fall the same way however the scenes were given.
	slices.SortStableFunc(l.Sources, func(a, b Source) int { return cmp.Compare(a.Scene.Start, b.Scene.Start) })
	return nil
}
