//go:build unix

package launch

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/storage"
	st "github.com/skybeam-project/skybeam/internal/storage/storagetest"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/runners"
)

// onCluster is never connected to.
var onCluster = pipelines.Options{Runner: runners.Options{Name: "flink", Master: "cluster.invalid:8081"}}

func TestAStreamIsCopiedToWhereAClusterSeesIt(t *testing.T) {
	bucket, stream := st.S3(t), filepath.Join(t.TempDir(), "pipe")
	st.Write(t, stream, "ra,dec\n1,2\n")
	specs := []source.Spec{{Origin: source.Origin{Stream: true}, Files: []storage.Entry{{Path: stream}}}}
	release, err := CopyStreams(t.Context(), onCluster, bucket+"/stars.hats", specs)
	defer release()
	st.Must(t, err)
	if !strings.HasPrefix(specs[0].Copy, bucket) {
		t.Errorf("the copy is %s, outside %s", specs[0].Copy, bucket)
	}
}

func TestAClustersLeaseIsSharedLikeItsParent(t *testing.T) {
	dir := t.TempDir()
	st.Must(t, os.Chmod(dir, 0o770))
	held, err := Lease(t.Context(), onCluster, filepath.Join(dir, "stars.hats"))
	st.Must(t, err)
	info, err := os.Stat(held.Dir())
	st.Must(t, err)
	st.Equal(t, info.Mode().Perm(), 0o770)
	st.Must(t, held.Release())
}

func TestAClusterReadsTheLaunchersDownload(t *testing.T) {
	server := st.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "ra,dec\n100,20\n") }))
	specs := []source.Spec{{Input: pipelines.Input{Path: server.URL + "/sync?query=1"}, Number: 1}}
	st.Must(t, specs[0].FindFiles(t.Context()))
	server.Stop()
	release, err := CopyStreams(t.Context(), onCluster, filepath.Join(t.TempDir(), "out.csv"), specs)
	defer release()
	st.Must(t, err)
	st.Equal(t, st.Read(t, specs[0].Copy), "ra,dec\n100,20\n")
}
