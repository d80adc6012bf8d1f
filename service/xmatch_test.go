package service_test

import (
	"compress/gzip"
	"context"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/service"
)

func TestMatchesGiveTheCommandsRows(t *testing.T) {
	a, b, list := save(t, "a.csv", tableOf(patch(4, 3000), 0)), save(t, "b.csv", tableOf(patch(5, 9000), 5000)), save(t, "list.csv", tableOf(patch(6, 200), 0))
	c := start(t, service.Config{}, a, b)
	for _, test := range []struct{ parameters, args string }{
		{"REQUEST=xmatch cat1=@LIST cat2=vizier:b distMaxArcsec=40 colRA1=ra colDec1=dec", "match LIST B --radius 40"},
		{"cat1=@LIST cat2=b DISTMAXARCSEC=1arcmin selection=best cols1=id cols2=id,mag", "match LIST B --radius 60 --find best1 --columns1 id --columns2 id,mag"},
		{"cat1=b cat2=@LIST radius=60 selection=best colRA1=RA", "match B LIST --radius 60 --find best1"},
		{"cat1=@LIST cat2=@A radius=90 find=best join=outer where2=mag<15", "match LIST A --radius 90 --find best --join outer --where2 mag<15"},
		{"cat1=a cat2=b radius=30 area=cone coneRA=0.1 coneDec=-0.2 coneRadiusDeg=0.3", "match A B --radius 30 --cone 0.1,-0.2,0.3deg"},
		{"cat1=@LIST cat2=b error1=20arcsec error_floor2=5 error2=mag:arcsec probability=true", "match LIST B --error1 20arcsec --error-floor2 5 --error2 mag:arcsec --probability"},
		{"cat1=@LIST cat2=a cat3=b radius=90 join=left", "match LIST A B --radius 90 --join left"},
		{"request=selfmatch cat1=a radius=20", "match A --radius 20"},
		{"cat1=@LIST cat2=b radius2=4*mag:arcsec where=a.mag>b.mag score=b.mag find=best1", "match LIST B --radius2 4*mag:arcsec --where a.mag>b.mag --score b.mag --find best1"},
		{"request=merge cat1=@LIST cat2=a cat3=b radius=30 box=0,1,0,1", "merge LIST A B --radius 30 --box 0,1,0,1"},
		{"request=group cat1=a radius=40 keep=mean aggregate=std(mag)", "group A --radius 40 --keep mean --aggregate std(mag)"},
		{"request=group cat1=@A radius=40 keep=max:mag", "group A --radius 40 --keep max:mag"},
	} {
		files := strings.NewReplacer("=@LIST", "=@"+list, "=@A", "=@"+a, " LIST", " "+list, " A", " "+a, " B", " "+b)
		parameters := append(strings.Fields(files.Replace(test.parameters)), "RESPONSEFORMAT=csv")
		want := testkit.Succeed(t, strings.Fields(files.Replace(test.args))...).Stdout
		if got := c.finishJob(t, parameters...).result(t, "result"); got != want {
			t.Errorf("a job of %s gives\n%.300s\nwant\n%.300s", test.parameters, got, want)
		}
		got, command := testkit.ParseCSV(t, c.get(t, syncPath, parameters...)), testkit.ParseCSV(t, want)
		if at := slices.Index(command.Names, "sep_arcsec"); at >= 0 {
			for i, row := range command.Rows {
				command.Rows[i] = slices.Concat(row[at:at+1], row[:at], row[at+1:])
			}
		}
		if !slices.EqualFunc(got.Rows, command.Rows, slices.Equal) || len(got.Rows) < 10 {
			t.Errorf("%s gives %d rows of %v, which are not the command's %d", test.parameters, len(got.Rows), got.Names, len(command.Rows))
		}
	}

	for parameters, want := range map[string]string{
		"cols1=id,ra cols2=ra":                "angDist,id,ra,ra",
		"cols1=id,ra cols2=":                  "angDist,id,ra",
		"cols1=id,ra cols2= suffixes=_a,_b":   "angDist,id,ra",
		"cols1=id,ra cols2= join=1not2":       "id,ra",
		"cols1= cols2=mag":                    "angDist,mag",
		"cols1= cols2=":                       "angDist",
		"cols1=id cols2=id suffixes=_my,_its": "angDist,id_my,id_its",
	} {
		text := c.get(t, syncPath, append(strings.Fields(parameters), "cat1=@"+list, "cat2=b", "RESPONSEFORMAT=csv")...)
		if got, _, _ := strings.Cut(text, "\n"); got != want {
			t.Errorf("%s gives the columns %s, want %s", parameters, got, want)
		}
	}
	earlier := "cat1=@" + write(t, "earlier.csv", "ra,dec,sep_arcsec\n10,10,77\n")
	if text := c.get(t, syncPath, earlier, "cat2=b", "join=1not2", "RESPONSEFORMAT=csv"); text != "ra,dec,sep_arcsec\n10.0,10.0,77\n" {
		t.Errorf("an earlier result with no partner comes back as %s", text)
	}
	got := testkit.ParseParquet(t, []byte(c.get(t, syncPath, "cat1=@"+list, "cat2=b", "cols1=id", "cols2=id", "RESPONSEFORMAT=parquet"))).Names
	if !slices.Equal(got, []string{"angDist", "id_1", "id_2"}) {
		t.Errorf("Parquet has the columns %v", got)
	}
}

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	testkit.Must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestRefusalsNameTheCauseAndNoPath(t *testing.T) {
	stars := save(t, "stars.csv", tableOf(patch(7, 5000), 0))
	c := start(t, service.Config{Limits: service.Limits{Upload: 100 << 10, Rows: 1000}}, stars)
	var packed strings.Builder
	zipper := gzip.NewWriter(&packed)
	_, _ = zipper.Write([]byte("ra,dec\n" + strings.Repeat("1,2\n", 1<<20)))
	testkit.Must(t, zipper.Close())
	alike := filepath.Join(t.TempDir(), "alike.parquet")
	testkit.Succeed(t, "cone", write(t, "alike.csv", "ra,dec\n"+strings.Repeat("1,2\n", 50_000)), "1", "2", "1", "-o", alike)
	list := "cat1=@" + write(t, "list.csv", "ra,dec\n0,0\n")

	for _, test := range []struct {
		path, parameters string
		status           int
		want             string
	}{
		{"/scs/stars?RA=1&DEC=0", "", 200, "SR is missing"},
		{"/scs/stars?RA=1&DEC=91&SR=1", "", 200, `DEC is "91"`},
		{"/scs/stars?RA=NaN&DEC=0&SR=1", "", 200, `RA is "NaN"`},
		{"/scs/stars?RA=<i>&DEC=0&SR=1&RESPONSEFORMAT=csv", "", 400, `RA is "<i>"`},
		{"/scs/stars?RA=1&DEC=0&SR=11", "", 200, "more than 10 degrees"},
		{"/scs/stars?RA=0&DEC=0&SR=2", "", 200, "has 5,000 rows, and the limit is 1,000"},
		{"/scs/stars?RA=0&DEC=0&SR=2&MAXREC=2000", "", 200, "has 2,000 rows, and the limit is 1,000"},
		{"/scs/stars?RA=0&RA=1&DEC=0&SR=1", "", 200, "ra is given twice"},
		{"/scs/other?RA=0&DEC=0&SR=1", "", 404, "the service has [stars]"},
		{"/nothing", "", 404, "nothing here"},
		{"/jobs/ABCDEFGHIJKLMNOPQRSTUVWXYZ", "", 404, "no such job"},
		{syncPath, list, 400, "a match needs cat2"},
		{syncPath, list + " cat2=stars cols1= join=1not2", 400, "would have no columns"},
		{syncPath, list + " cat2=stars counts=maybe", 400, "it must be true or false"},
		{syncPath, "cat2=stars cat1=@" + alike, 413, "alike.parquet unpacks to more than"},
		{"/scs/stars?RA=0&DEC=0&SR=2&foo=1&foo=2", "", 200, "ask for a smaller cone"},
		{syncPath, "cat2=stars", 400, "cat2 is given, but not cat1"},
		{syncPath, "cat1=stars.csv cat2=stars", 400, "only as an uploaded file"},
		{syncPath, list + " cat2=http://localhost/stars.csv", 400, "only as an uploaded file"},
		{syncPath, list + " cat2=stars moc=a.fits", 400, `no parameter "moc"`},
		{syncPath, list + " cat2=stars report=a.html", 400, `no parameter "report"`},
		{"/jobs", list + " cat2=stars output=a.csv", 400, `no parameter "output"`},
		{"/jobs", list + " cat2=stars MAXREC=1", 400, "leave out MAXREC"},
		{syncPath, list + " cat2=stars sigmma=3", 400, "did you mean sigma?"},
		{syncPath, list + " cat2=stars radius=2 distMaxArcsec=3", 400, "distMaxArcsec is given twice"},
		{syncPath, list + " cat2=stars distMaxArcsec=4000", 400, "more than 3600, which is the limit"},
		{syncPath, list + " cat2=stars distMaxArcsec=3600", 400, "and the limit is 1,000"},
		{syncPath, list + " cat2=stars cols2=flux", 400, `stars: it has no column "flux", which cols2 names`},
		{syncPath, list + " cat2=stars colRA2=mag", 400, "served with its position in ra and dec"},
		{syncPath, list + " cat2=stars where2=" + strings.Repeat("(", 9000), 400, "longer than 8 KiB"},
		{syncPath, list + " cat2=stars RESPONSEFORMAT=html", 400, "it must be votable"},
		{syncPath, "cat1=stars cat2=stars", 400, "cat1 has about 5,000 rows"},
		{syncPath, "cat1=stars cat2=@" + write(t, "xy.csv", "x,y\n1,2\n"), 400, "colRA2"},
		{syncPath, "cat2=stars cat1=@" + write(t, "bad.csv", "ra,dec\n1,2\n1,200\n"), 400, "bad.csv, line 3: dec is 200"},
		{syncPath, "cat2=stars cat1=@" + write(t, "empty.csv", ""), 400, "empty.csv: the file is empty"},
		{syncPath, "cat2=stars cat1=@" + write(t, "cut.gz", packed.String()[:100]), 400, "cut.gz: the file is cut short"},
		{syncPath, "cat2=stars cat1=@" + write(t, "many.gz", packed.String()), 413, "many.gz unpacks to more than 1000 KiB"},
		{syncPath, "cat2=stars cat1=@" + write(t, "long.csv", strings.Repeat("1,2\n", 50_000)), 413, "more than 100 KiB"},
	} {
		r := c.ask(t, test.path, strings.Fields(test.parameters)...)
		if r.StatusCode != test.status || !strings.Contains(r.refusal(), test.want) || strings.Contains(r.body, os.TempDir()) {
			t.Errorf("%s %.100s: %d %s\nwant %d %s", test.path, test.parameters, r.StatusCode, r.body, test.status, test.want)
		}
	}
	await(t, "the uploads to be removed", func() bool { return c.metric(t, "skybeam_disk_bytes") == 0 })
}

// slowMatch takes minutes, and has a small result.
func slowMatch(t *testing.T) []string {
	t.Helper()
	list := "@" + save(t, "list.csv", tableOf(patch(8, 60_000), 0))
	return []string{"cat1=" + list, "cat2=" + list, "error1=1deg", "error2=mag:arcmin", "find=best1", "cols1=id", "cols2=id"}
}

func TestLongMatchesNeitherStarveConesNorOutliveTheirClients(t *testing.T) {
	stars := patch(9, 30_000)
	config := service.Config{Limits: service.Limits{Queue: 1, Time: time.Hour}}
	config.Jobs.Runner.Workers = 1
	c, slow := start(t, config, save(t, "stars.csv", tableOf(stars, 0))), slowMatch(t)
	job := c.startJob(t, slow...)
	ctx, leave := context.WithCancel(t.Context())
	for range 2 {
		go func() { _, _ = c.try(ctx, syncPath, slow...) }()
	}
	await(t, "a match to run and one to wait", func() bool { return c.metric(t, "skybeam_matches") == 2 })
	if r := c.ask(t, syncPath+"?cat1=stars"); r.StatusCode != http.StatusServiceUnavailable || r.Header.Get("Retry-After") == "" || r.refusal() == "" {
		t.Errorf("a third match got %s: %s", r.Status, r.body)
	}
	for _, radius := range []float64{0.01, 2} {
		if got := firstColumn(c.get(t, conePath("stars", stars[0], radius))); !slices.Equal(got, idsInCone(stars, stars[0], radius)) {
			t.Errorf("a cone of %v degrees has %d rows", radius, len(got))
		}
	}
	leave()
	await(t, "the matches to stop", func() bool { return c.metric(t, `skybeam_requests_total{route="xmatch",status="499"}`) == 2 })
	c.get(t, job.path+"/phase", "PHASE=ABORT")
	await(t, "the uploads to be removed", func() bool { return c.metric(t, "skybeam_disk_bytes") < 2000 })
}

func TestLimitsOfTimeAndDisk(t *testing.T) {
	slow := slowMatch(t)
	c := start(t, service.Config{Limits: service.Limits{Time: 200 * time.Millisecond, JobTime: 200 * time.Millisecond}})
	if r := c.ask(t, syncPath, slow...); r.StatusCode != http.StatusBadRequest || !strings.Contains(r.refusal(), "took more than 200ms") {
		t.Errorf("%s: %s", r.Status, r.body)
	}
	if j := c.finishJob(t, slow...); !strings.Contains(j.Error, "ran for more than 200ms") {
		t.Errorf("%+v", j)
	}

	c = start(t, service.Config{Limits: service.Limits{Disk: 1 << 20, Radius: 2 * healpix.Degree}})
	many := []string{"cat1=@" + save(t, "few.csv", tableOf(patch(10, 200), 0)), "radius=2deg", "request=selfmatch"}
	for _, parameters := range [][]string{slow, many} {
		if r := c.ask(t, syncPath, parameters...); r.StatusCode != http.StatusRequestEntityTooLarge || !strings.Contains(r.refusal(), "disk space") {
			t.Errorf("%s: %.300s", r.Status, r.body)
		}
	}
	if j := c.finishJob(t, many...); !strings.Contains(j.Error, "disk space") || c.metric(t, "skybeam_disk_bytes") > 2000 {
		t.Errorf("%+v", j)
	}
}
