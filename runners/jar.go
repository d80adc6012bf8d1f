package runners

import (
	"archive/zip"
	"io"
	"os"
	"path/filepath"

	pipepb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/pipeline_v1"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/skybeam-project/skybeam/runners/internal/loopback"
)

// withConfinedJars calls use with jars whose ports listen only on loopback, and with
// a temporary folder. Both last until it returns.
func withConfinedJars(jars []string, use func(jars []string, dir string) error) error {
	dir, err := os.MkdirTemp("", "skybeam-jars-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if jars, err = loopback.Confine(jars, dir); err != nil {
		return err
	}
	return use(jars, dir)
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
