package swath

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/swath/meteor/meteortest"
	"github.com/skybeam-project/skybeam/internal/swath/scene"
	"github.com/skybeam-project/skybeam/internal/testkit"
)

func opened(t *testing.T, contents ...string) (p Plan, err error) {
	var files []storage.Entry
	for i, content := range contents {
		path := filepath.Join(t.TempDir(), strconv.Itoa(i))
		testkit.Must(t, os.WriteFile(path, []byte(content), 0o666))
		entry, err := storage.Stat(t.Context(), path)
		testkit.Must(t, err)
		files = append(files, entry)
	}
	_, err = p.Open(t.Context(), files, false)
	return p, err
}

func TestFilesAreSortedByTheirContent(t *testing.T) {
	pass := meteortest.Pass{After: 300, Lines: 32, Wavelength: 600e3}
	lrpt, hrpt := string(meteortest.Bytes(pass.LRPT)), string(meteortest.Bytes(pass.HRPT))
	p, err := opened(t, lrpt, "", lrpt, scene.Magic, hrpt, "\x1f\x8b\x08"+lrpt, lrpt, "ra,dec\n1,2\n")
	testkit.Must(t, err)
	var streams []string
	for _, stream := range p.Streams {
		names := ""
		for _, file := range stream.Files {
			names += filepath.Base(file.Path)
		}
		streams = append(streams, names)
	}
	// Files of one format are one stream, until another format comes between them.
	if got := strings.Join(streams, " "); got != "02 4 6" || len(p.Scenes) != 1 || p.Tasks() != 4 || len(p.LeftOut) != 3 {
		t.Fatalf("streams %s, scenes %v, %d tasks; left out %q", got, p.Scenes, p.Tasks(), p.LeftOut)
	}
	for i, want := range []string{"1: it is empty", "5: it is compressed", "7: found no Meteor-M image data"} {
		if !strings.Contains(p.LeftOut[i], want) {
			t.Errorf("got %q, want %q", p.LeftOut[i], want)
		}
	}
	if _, err := opened(t, "PK\x03\x04", ""); err == nil || !strings.Contains(err.Error(), "0: it is compressed") {
		t.Errorf("with no usable file: %v", err)
	}
}
