package storage

import (
	"os"
	"path"
	"path/filepath"
	"strings"
)

// scheme returns the scheme of a URL, or "" for a local path.
func scheme(p string) string {
	s, _, found := strings.Cut(p, "://")
	if !found || len(s) < 2 || strings.ContainsAny(s, `/\`) { // one letter is a Windows drive
		return ""
	}
	return strings.ToLower(s)
}

// IsLocal reports whether p is a path of this machine's file system, not a URL.
func IsLocal(p string) bool { return scheme(p) == "" }

// IsWeb reports whether p is an http or https address.
func IsWeb(p string) bool { return scheme(p) == "http" || scheme(p) == "https" }

// A location is a URL in parts. It is not a net/url.URL because object names
// are literal: they may hold %, ? and #.
type location struct {
	scheme string
	host   string // a bucket, or a server with its user and port
	key    string // no slash at either end
	query  string // with its "?"; only HTTP has one
}

func locate(url string) location {
	l := location{scheme: scheme(url)}
	_, rest, _ := strings.Cut(url, "://")
	if i := strings.IndexAny(rest, "?#"); i >= 0 && IsWeb(url) {
		rest, l.query = rest[:i], rest[i:]
	}
	l.host, l.key, _ = strings.Cut(rest, "/")
	l.key = strings.Trim(l.key, "/")
	return l
}

// at returns the URL of another key on the same host.
func (l location) at(key string) string {
	url := l.scheme + "://" + l.host
	key = strings.Trim(key, "/")
	if key != "" {
		url += "/" + key
	}
	return url + l.query
}

// Join appends names to a folder's path.
func Join(dir string, names ...string) string {
	if IsLocal(dir) {
		return filepath.Join(dir, filepath.Join(names...))
	}
	l := locate(dir)
	return l.at(l.key + "/" + path.Join(names...))
}

// Dir returns the folder that holds p. A trailing slash makes no difference.
func Dir(p string) string {
	if IsLocal(p) {
		return filepath.Dir(filepath.Clean(p))
	}
	l := locate(p)
	parent, _ := path.Split(l.key)
	return l.at(parent)
}

// Base returns the last name of p, without a trailing slash or an HTTP query.
func Base(p string) string {
	if IsLocal(p) {
		return filepath.Base(p)
	}
	l := locate(Redact(p))
	return path.Base(l.host + "/" + l.key)
}

// Abs returns a path that means the same in any working folder. It keeps a
// trailing slash, which marks an output as a folder.
func Abs(p string) (string, error) {
	if !IsLocal(p) {
		return p, nil
	}
	abs, err := filepath.Abs(p)
	if err == nil && HasTrailingSlash(p) && !HasTrailingSlash(abs) {
		abs += string(filepath.Separator)
	}
	return abs, err
}

// HasTrailingSlash reports whether p is spelt as a folder.
func HasTrailingSlash(p string) bool {
	return p != "" && os.IsPathSeparator(p[len(p)-1])
}

// Redact returns p fit to be shown: without a URL's user, password or signed query.
func Redact(p string) string {
	if IsLocal(p) {
		return p
	}
	if strings.HasPrefix(scheme(p), "tap+") { // a table of a service, whose name follows the #
		service, table, _ := strings.Cut(p[len("tap+"):], "#")
		return strings.TrimSuffix("tap+"+Redact(service)+"#"+table, "#")
	}
	l := locate(p)
	if l.query == "" && !strings.Contains(l.host, "@") {
		return p
	}
	l.host, l.query = l.host[strings.LastIndex(l.host, "@")+1:], ""
	return l.at(l.key)
}
