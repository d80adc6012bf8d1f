package runners

import (
	"archive/zip"
	"context"
	"io"
	"os"
	"path/filepath"

	pipepb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/pipeline_v1"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/skybeam-project/skybeam/runners/internal/cache"
	"github.com/skybeam-project/skybeam/schema/option"
)

// runnerJars returns the jars of the Beam runner that o names.
func runnerJars(ctx context.Context, o Options) ([]string, error) {
	if o.Jars != "" {
		jars, err := cache.JarsIn(o.Jars)
		if err != nil {
			return nil, option.Errorf("%s: %w", option.Jars, err)
		}
		return jars, nil
	}
	jars, err := cache.BeamJars(ctx, o.Name)
	if err != nil {
		return nil, option.Errorf("cannot fetch Beam's jars for %s: %w; they need Maven once, or give %s", o.Name, err, option.Jars.As("DIR"))
	}
	return jars, nil
}

// writePipelineJar writes the jar from which the main classes of Beam's runners
// read a job. Flink puts what is under lib/ on the job's class path.
func writePipelineJar(w io.Writer, model *pipepb.Pipeline, options jobOptions, libraries []string) error {
	modelJSON, err := protojson.Marshal(model)
	if err != nil {
		return err
	}
	encoded, err := options.proto()
	if err != nil {
		return err
	}
	optionsJSON, err := protojson.Marshal(encoded)
	if err != nil {
		return err
	}

	jar := zip.NewWriter(w)
	add := func(name string, content []byte) error {
		// Stored: the libraries, nearly all of the bytes, are compressed already.
		entry, err := jar.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		if err == nil {
			_, err = entry.Write(content)
		}
		return err
	}
	for name, content := range map[string][]byte{
		"META-INF/MANIFEST.MF":                         []byte("Manifest-Version: 1.0\n"),
		"BEAM-PIPELINE/pipeline-manifest.json":         []byte(`{"defaultJobName":"pipeline"}`),
		"BEAM-PIPELINE/pipeline/pipeline.json":         modelJSON,
		"BEAM-PIPELINE/pipeline/pipeline-options.json": optionsJSON,
	} {
		if err := add(name, content); err != nil {
			return err
		}
	}
	for _, library := range libraries {
		content, err := os.ReadFile(library)
		if err == nil {
			err = add("lib/"+filepath.Base(library), content)
		}
		if err != nil {
			return err
		}
	}
	return jar.Close()
}
