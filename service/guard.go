package service

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/skybeam-project/skybeam/schema/option"
)

const healthPath = "/healthz"

// admit refuses a request that is not from someone whom the server is for.
func (c *call) admit() error {
	switch {
	case c.r.URL.Path == healthPath:
		return nil
	case !c.isOwnHost():
		// A web page can reach loopback under its own name, by changing what that name stands for.
		return refuse(http.StatusForbidden, "", "this server does not answer to that host name; its owner can admit it with %s", option.Flags(option.AllowHost.As("NAME")))
	case c.config.Public:
		c.w.Header().Set("Access-Control-Allow-Origin", "*")
		return nil
	case c.isFromAnotherSite():
		return refuse(http.StatusForbidden, "", "this server takes no requests from the pages of other sites")
	case c.config.Token != "" && !c.hasToken():
		c.w.Header().Set("WWW-Authenticate", `Basic realm="Skybeam"`)
		return refuse(http.StatusUnauthorized, "", "this server needs its token, as a bearer token or as the password of any user")
	}
	return nil
}

func (c *call) isOwnHost() bool {
	if !c.isLoopback && len(c.config.AllowedHosts) == 0 {
		return true
	}
	address, err := netip.ParseAddr(hostName(c.r.Host))
	return err == nil && (address.IsLoopback() || !c.isLoopback) || strings.EqualFold(hostName(c.r.Host), "localhost") || c.isAllowed(c.r.Host)
}

func hostName(host string) string { return (&url.URL{Host: host}).Hostname() }

func (c *call) isAllowed(host string) bool {
	return slices.ContainsFunc(c.config.AllowedHosts, func(allowed string) bool { return strings.EqualFold(hostName(allowed), hostName(host)) })
}

func (c *call) isFromAnotherSite() bool {
	if origin := c.r.Header.Get("Origin"); origin != "" {
		from, err := url.Parse(origin)
		return err != nil || !strings.EqualFold(from.Host, c.r.Host) && !c.isAllowed(from.Host)
	}
	// An image or a script is fetched with no Origin. A link that the user follows is welcome.
	return strings.HasSuffix(c.r.Header.Get("Sec-Fetch-Site"), "-site") && c.r.Header.Get("Sec-Fetch-Dest") != "document"
}

func (c *call) hasToken() bool {
	kind, given, _ := strings.Cut(c.r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(kind, "Bearer") {
		_, given, _ = c.r.BasicAuth()
	}
	got, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(c.config.Token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

// gate lets a few requests work at once, and a few more wait.
type gate struct {
	working chan struct{}
	inside  atomic.Int64
	most    int64
}

func newGate(working, waiting int) *gate {
	return &gate{working: make(chan struct{}, working), most: int64(working + waiting)}
}

func (g *gate) isFull() bool { return g.inside.Load() >= g.most }

func (g *gate) pass(ctx context.Context, work func() error) error {
	inside := g.inside.Add(1)
	defer g.inside.Add(-1)
	if inside > g.most {
		return errBusy
	}
	select {
	case g.working <- struct{}{}:
		defer func() { <-g.working }()
		return work()
	case <-ctx.Done():
		return errBusy
	}
}
