package service

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Config says what a server offers, and to whom.
type Config struct {
	Catalogs []Catalog
	// Listen is HOST:PORT, by default DefaultAddress. An address beyond this machine needs a Token, or Public.
	Listen string
	Token  string
	Public bool
	// AllowedHosts are the names, besides this machine's own, under which clients may reach the server.
	AllowedHosts []string
	// CertificateFile and KeyFile, in PEM, turn on TLS.
	CertificateFile, KeyFile string
	// Folder holds uploads, jobs, and the indexes of plain files. By default it is in the user's cache, and is named for the port.
	Folder string
	Limits Limits
	// Jobs has the runner of the jobs, their staging, and the memory of this process. Its other fields are not used.
	Jobs pipelines.Options
	// Log gets one line for each request. It may be nil.
	Log io.Writer
}

// Catalog is a catalogue to serve.
type Catalog struct {
	// Name is what clients call it: by default the last part of its Path, without extensions.
	Name string
	// Path is an index, or anything that can be indexed.
	Path string
}

// DefaultAddress can be reached only from this machine.
const DefaultAddress = "127.0.0.1:8080"

// Limits are those past which a request is refused. A zero field has the value of DefaultLimits.
type Limits struct {
	// Upload is the bytes of a request's files. Each may unpack to ten times as much.
	Upload int64
	// Rows, Radius, Cone and Time are those of a request that is answered at once: the rows of
	// its result, the radius of a match, the radius of a cone, and the time that its work takes.
	Rows         int64
	Radius, Cone healpix.Angle
	Time         time.Duration
	// JobTime is how long a job may run, and KeepJobs how long it is kept afterwards.
	JobTime, KeepJobs time.Duration
	// Queue is how many matches may wait, and how many jobs.
	Queue int
	// Disk is the bytes of all the uploads, results and jobs.
	Disk int64
}

// DefaultLimits returns the limits of a server that is given none.
func DefaultLimits() Limits {
	return Limits{
		Upload: 100 << 20, Rows: 2_000_000, Radius: healpix.Degree, Cone: 10 * healpix.Degree, Time: time.Minute,
		JobTime: 12 * time.Hour, KeepJobs: 7 * 24 * time.Hour, Queue: 32, Disk: 20 << 30,
	}
}

// The limits that no real use comes near.
const (
	unpackedRatio   = 10
	mostParameters  = 200
	parameterBytes  = 8 << 10
	allParameters   = 32 << 10
	mostConnections = 512
	transferTime    = 15 * time.Minute
)

func (l Limits) orDefaults() Limits {
	d := DefaultLimits()
	return Limits{
		cmp.Or(l.Upload, d.Upload), cmp.Or(l.Rows, d.Rows), cmp.Or(l.Radius, d.Radius), cmp.Or(l.Cone, d.Cone), cmp.Or(l.Time, d.Time),
		cmp.Or(l.JobTime, d.JobTime), cmp.Or(l.KeepJobs, d.KeepJobs), cmp.Or(l.Queue, d.Queue), cmp.Or(l.Disk, d.Disk),
	}
}

// check fills in the defaults, and returns the address to listen on.
func (c *Config) check() (*net.TCPAddr, error) {
	const shortestToken = 16
	c.Listen, c.Limits = cmp.Or(c.Listen, DefaultAddress), c.Limits.orDefaults()
	address, err := net.ResolveTCPAddr("tcp", c.Listen)
	switch l := c.Limits; {
	case err != nil:
		return nil, option.Errorf("%s must be HOST:PORT, as in %s: %w", option.Listen, DefaultAddress, err)
	case c.Token != "" && c.Public:
		return nil, option.Errorf("%s admits everyone, and %s only those who have the token; pass one of them", option.Public, option.TokenFile)
	case !address.IP.IsLoopback() && c.Token == "" && !c.Public:
		return nil, option.Errorf("%s can be reached from other machines; pass %s, or %s to admit everyone", option.Listen.As(c.Listen), option.TokenFile, option.Public)
	case c.Token != "" && len(c.Token) < shortestToken:
		return nil, fmt.Errorf("the token must have at least %d characters, or it could be guessed", shortestToken)
	case (c.CertificateFile == "") != (c.KeyFile == ""):
		return nil, option.Errorf("%s and %s go together", option.TLSCertificate, option.TLSKey)
	case min(l.Upload, l.Rows, l.Disk, int64(l.Queue), int64(l.Time), int64(l.JobTime), int64(l.KeepJobs)) < 0 || l.Radius < 0 || l.Cone < 0:
		return nil, errors.New("a limit must not be negative")
	}
	return address, cmp.Or(nameCatalogs(c.Catalogs), c.Jobs.Runner.Validate())
}
