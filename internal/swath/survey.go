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

// taskSurvey is what one task found: a split's survey, a scene's description, or why the scene has none.
type taskSurvey struct {
	Survey meteor.Survey
	Scene  *schema.Scene
	Damage string
}

// NewSurveyor returns a lane that reads the times and the navigation in its tasks.
func NewSurveyor(area *staging.Area) (Noter, error) {
	plan, streams, err := planOf(area)
	var reader meteor.Reader
	return newNoter(area, func(task int64) (found taskSurvey, err error) {
		defer area.Progress.Advance(Surveying, 1)
		for i := range streams {
			splits := splitsOf(&plan.Streams[i])
			if task < splits {
				survey, err := reader.Survey(area.Context, &streams[i], task)
				return taskSurvey{Survey: *survey}, err
			}
			task -= splits
		}
		err = readScene(area, plan.Scenes[task], func(scene *schema.Scene) { found.Scene = scene }, nil)
		if errors.Is(err, scene.ErrDamaged) {
			found.Damage, err = err.Error(), nil
		}
		return found, err
	}), err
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
