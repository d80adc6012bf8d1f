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

// finding is what one task found: a split's survey, a scene's description, or why the scene has none.
type finding struct {
	Task   int64
	Survey *meteor.Survey
	Scene  *schema.Scene
	Damage string
}

// Surveyor reads the times and the navigation in one lane's tasks.
type Surveyor struct {
	area     *staging.Area
	plan     *Plan
	reader   meteor.Reader
	findings []finding
}

// NewSurveyor returns a Surveyor for the job in area.
func NewSurveyor(area *staging.Area) (*Surveyor, error) {
	plan, err := staging.Get[Plan](area, planName)
	return &Surveyor{area: area, plan: plan}, err
}

// Do surveys one task.
func (s *Surveyor) Do(task int64) error {
	defer s.area.Advance(Surveying, 1)
	s.findings = append(s.findings, finding{Task: task})
	found := &s.findings[len(s.findings)-1]
	for i := range s.plan.Streams {
		stream := &s.plan.Streams[i]
		if task < splitsOf(stream) {
			var err error
			found.Survey, err = s.reader.Survey(s.area.Context(), stream, task)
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
	file, err := storage.Reopen(area.Context(), entry)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := scene.Read(io.NewSectionReader(file, 0, entry.Size), begin, strip); err != nil {
		return fmt.Errorf("%s: %w", storage.Redact(entry.Path), err)
	}
	return nil
}

// Finish stages the findings, and returns their name.
func (s *Surveyor) Finish() (string, error) {
	name := s.area.NewName(surveyPrefix)
	return name, s.area.Put(name, new(s.findings))
}

// Close does nothing.
func (s *Surveyor) Close() {}
