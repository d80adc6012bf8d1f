package runners

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/runners/internal/cache"
	"github.com/skybeam-project/skybeam/schema/option"
)

// A release is the version of Flink or Spark that a cluster runs.
type release struct {
	engine  string // flinkName or sparkName.
	version string // As the engine words it, such as "2.1.3" or "3.5.1-amzn-0".
	scala   string // Spark's, such as "2.13".
}

func (r release) String() string {
	if r.engine == flinkName {
		return "Flink " + r.version
	}
	return "Spark " + r.version + " with Scala " + r.scala
}

var minorVersionPattern = regexp.MustCompile(`^\d+\.\d+`)

// minorVersion is "2.1" for "2.1.3".
func minorVersion(version string) string { return minorVersionPattern.FindString(version) }

// supportedReleases words what beamRunner knows.
var supportedReleases = map[string]string{
	flinkName: "Flink 1.20, 2.0 and 2.1",
	sparkName: "Spark 3.5 with Scala 2.12, and Spark 4",
}

// beamRunner returns what follows "beam-runners-ENGINE-" in the name of the jar
// that fits r, or "" if none is known to.
func (r release) beamRunner() string {
	switch minor := minorVersion(r.version); {
	case r.engine == flinkName && slices.Contains([]string{"1.20", "2.0", "2.1"}, minor):
		return minor
	case r.engine == sparkName && minor == "3.5" && r.scala == "2.12":
		return "3"
	case r.engine == sparkName && strings.HasPrefix(minor, "4."):
		return "4"
	}
	return ""
}

// jars returns those of the Beam runner for r: from the user's folder, if one is given.
func (r release) jars(ctx context.Context, folder string) ([]string, error) {
	if folder != "" {
		return r.jarsIn(folder)
	}
	if r.beamRunner() == "" {
		return nil, option.Errorf("the cluster runs %s, and Skybeam has Beam's runners only for %s; if Beam has one for it, give its jars with %s",
			r, supportedReleases[r.engine], option.Jars.As("DIR"))
	}
	jars, err := cache.BeamJars(ctx, r.engine, r.beamRunner())
	if err != nil {
		return nil, option.Errorf("cannot fetch Beam's jars for %s: %w; they need Maven once, or give %s", r, err, option.Jars.As("DIR"))
	}
	return jars, nil
}

var runnerJarName = regexp.MustCompile(`^beam-runners-((?:flink|spark)-[\d.]+)-\d`)

func (r release) jarsIn(folder string) ([]string, error) {
	jars, err := cache.JarsIn(folder)
	if err != nil {
		return nil, option.Errorf("%s: %w", option.Jars, err)
	}
	wanted := r.engine + "-" + r.beamRunner()
	for _, jar := range jars {
		name := runnerJarName.FindStringSubmatch(filepath.Base(jar))
		if name != nil && r.beamRunner() != "" && name[1] != wanted {
			return nil, option.Errorf("%s holds %s, but the cluster runs %s; give a folder with beam-runners-%s instead",
				option.Jars.As(folder), filepath.Base(jar), r, wanted)
		}
	}
	return jars, nil
}
