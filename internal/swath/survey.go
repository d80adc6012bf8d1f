package swath

import (
	"errors"
	"fmt"
	"io"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/swath/meteor"
	"github.com/skybeam-project/skybeam/internal/swath/scene"
	"github.com/skybeam-project/skybeam/schema"
)

// task survey is what one task found: a split's survey, a scene's description, or why the scene has none.
type taskSurvey struct {
	Task   int64
	Survey *meteor.Survey
	Scene  *schema.Scene
	Damage string
}

// Surveyor reads the times and the navigation in one lane's tasks.
type Surveyor struct {
	area    *staging.Area
	plan    *Plan
	reader  meteor.Reader
	surveys []taskSurvey
}

// NewSurveyor returns a Surveyor for the job in area.
func NewSurveyor(area *staging.Area) (*Surveyor, error) {
	plan, err := staging.PlanOf[Plan](area)
	return &Surveyor{area: area, plan: plan}, err
}

// Do surveys one task.
func (s *Surveyor) Do(task int64) error {
	defer s.area.Progress.Advance(Surveying, 1)
	s.surveys = append(s.surveys, taskSurvey{Task: task})
	found := &s.surveys[len(s.surveys)-1]
	for i := range s.plan.Streams {
		stream := &s.plan.Streams[i]
		if task < splitsOf(stream) {
			var err error
			found.Survey, err = s.reader.Survey(s.area.Context, stream, task)
			return err
		}
		task -= splitsOf(stream)
	}
	err := readScene(s.area, s.plan.Scenes[task], func(scene *schema.Scene) { found.Scene = scene }, nil)
	if errors.Is(err, scene.ErrDamaged) {
		found.Damage, err = err.Error(), nil
	}
	return err
}

func readScene(area *staging.Area, entry storage.Entry, begin func(*schema.Scene), strip func(*schema.Strip)) error {
	file, err := storage.Reopen(area.Context, entry)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := scene.Read(io.NewSectionReader(file, 0, entry.Size), begin, strip); err != nil {
		return fmt.Errorf("%s: %w", storage.Redact(entry.Path), err)
	}
	return nil
}

// Finish stages the surveys, and returns their name.
func (s *Surveyor) Finish() (string, error) {
	return s.area.Store.PutNew(surveyPrefix, new(s.surveys))
}

// Close does nothing.
func (s *Surveyor) Close() {}
