package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/user"
	"strings"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/colinmarc/hdfs/v2/hadoopconf"
)

// hadoop is one HDFS cluster.
type hadoop struct{ client *hdfs.Client }

func connectHDFS(host string) (backend, error) {
	conf, err := hadoopconf.LoadFromEnvironment()
	if err != nil {
		return nil, fmt.Errorf("unusable Hadoop settings: %w", err)
	}
	options := hdfs.ClientOptionsFromConf(conf)
	options.Addresses = nameNodes(conf, host)
	if len(options.Addresses) == 0 {
		return nil, errors.New("no NameNode is named; write hdfs://HOST:PORT/PATH or set HADOOP_CONF_DIR")
	}
	if file := os.Getenv("HADOOP_TOKEN_FILE_LOCATION"); file != "" {
		if options.Token, err = hdfs.LoadDelegationTokenFile(file); err != nil {
			return nil, err
		}
	} else if options.KerberosClient != nil {
		return nil, errors.New("the cluster uses Kerberos; put a delegation token in HADOOP_TOKEN_FILE_LOCATION")
	}
	options.User = os.Getenv("HADOOP_USER_NAME")
	if options.User == "" {
		current, err := user.Current()
		if err != nil {
			return nil, fmt.Errorf("%w; set HADOOP_USER_NAME", err)
		}
		options.User = current.Username
	}
	options.NamenodeDialFunc, options.DatanodeDialFunc = dial, dial
	options.NamenodeReadTimeout, options.NamenodeWriteTimeout = patience.stall, patience.stall
	options.DatanodeRecovery = true

	client, err := hdfs.NewClient(options)
	if err != nil {
		return nil, explainHDFS(err)
	}
	// The client would fetch these on first use, without a lock.
	if _, err := client.ServerDefaults(); err != nil {
		client.Close()
		return nil, explainHDFS(err)
	}
	return hadoop{client}, nil
}

// nameNodes resolves a URL's host: none, a name service with or without failover, or an address.
func nameNodes(conf hadoopconf.HadoopConf, host string) []string {
	if host == "" {
		return conf.Namenodes()
	}
	if ids := conf["dfs.ha.namenodes."+host]; ids != "" {
		var addresses []string
		for id := range strings.SplitSeq(ids, ",") {
			addresses = append(addresses, conf["dfs.namenode.rpc-address."+host+"."+strings.TrimSpace(id)])
		}
		return addresses
	}
	host = cmp.Or(conf["dfs.namenode.rpc-address."+host], host)
	if _, _, err := net.SplitHostPort(host); err != nil {
		host += ":8020"
	}
	return []string{host}
}

func explainHDFS(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	var thrown hdfs.Error
	if errors.As(err, &thrown) {
		text, _, _ := strings.Cut(thrown.Message(), "\n") // a Java trace follows
		switch name := thrown.Exception(); {
		case strings.HasSuffix(name, ".FileNotFoundException"):
			return fs.ErrNotExist
		case strings.HasSuffix(name, ".AccessControlException"):
			return &cause{text: "access denied (" + text + ")", is: fs.ErrPermission}
		default:
			return &cause{text: text, transient: strings.HasSuffix(name, ".RetriableException") || strings.HasSuffix(name, ".SafeModeException")}
		}
	}
	for _, final := range []error{nil, fs.ErrNotExist, fs.ErrExist, fs.ErrPermission, fs.ErrInvalid} {
		if errors.Is(err, final) {
			return err
		}
	}
	// The client reports lost nodes as plain text.
	return &cause{text: err.Error(), transient: true}
}

func hdfsName(path string) string { return "/" + locate(path).key }

// hdfsEntry adds the inode to the version, since times count only milliseconds.
func hdfsEntry(path string, info fs.FileInfo) Entry {
	e := entryOf(path, info)
	if !e.Dir {
		e.Version += fmt.Sprint("-", info.Sys().(*hdfs.FileStatus).GetFileId())
	}
	return e
}

// request retries a call to the NameNode.
func (hadoop) request(ctx context.Context, op, path string, send func(name string) error) error {
	return retryDo(ctx, op, path, func() error { return explainHDFS(send(hdfsName(path))) })
}

func (h hadoop) stat(ctx context.Context, path string) (entry Entry, err error) {
	err = h.request(ctx, "stat", path, func(name string) error {
		info, err := h.client.Stat(name)
		if err == nil {
			entry = hdfsEntry(path, info)
		}
		return err
	})
	return entry, err
}

func (h hadoop) list(ctx context.Context, dir, prefix string) ([]Entry, error) {
	var children []fs.FileInfo
	err := h.request(ctx, "list", dir, func(name string) (err error) {
		children, err = h.client.ReadDir(name)
		return err
	})
	var entries []Entry
	for _, child := range children {
		if strings.HasPrefix(child.Name(), prefix) {
			entries = append(entries, hdfsEntry(Join(dir, child.Name()), child))
		}
	}
	return entries, err
}

func (h hadoop) open(ctx context.Context, path string) (File, error) {
	entry, err := h.stat(ctx, path)
	if err != nil {
		return nil, err
	}
	// The client's readers are not safe for concurrent use, so each range has its own.
	return newRemoteFile(ctx, entry, func(_ context.Context, offset, _ int64) (io.ReadCloser, string, error) {
		r, err := h.client.Open(hdfsName(path))
		if err != nil {
			return nil, "", explainHDFS(err)
		}
		// An empty read looks the blocks up, by name. The version after that is theirs.
		if _, err := r.Read(nil); err != nil && !errors.Is(err, io.EOF) {
			return nil, "", explainHDFS(err)
		}
		info, err := h.client.Stat(hdfsName(path))
		if err == nil {
			_, err = r.Seek(min(offset, r.Stat().Size()), io.SeekStart)
		}
		if err != nil {
			return nil, "", explainHDFS(err)
		}
		return hdfsReader{r}, hdfsEntry(path, info).Version, nil
	})
}

type hdfsReader struct{ *hdfs.FileReader }

func (r hdfsReader) Read(p []byte) (int, error) {
	_ = r.SetDeadline(time.Now().Add(patience.stall)) // if this fails, so does the read
	n, err := r.FileReader.Read(p)
	return n, explainHDFS(err)
}

func (h hadoop) adopt(ctx context.Context, from, to string) error {
	if locate(from).host != locate(to).host {
		return describe("move", from, errors.ErrUnsupported)
	}
	return h.request(ctx, "write", to, func(name string) error { return h.client.Rename(hdfsName(from), name) })
}

func (h hadoop) mkdirAll(ctx context.Context, dir string) error {
	return h.request(ctx, "mkdir", dir, func(name string) error { return h.client.MkdirAll(name, 0o755) })
}

func (h hadoop) removeAll(ctx context.Context, path string) error {
	return h.request(ctx, "remove", path, h.client.RemoveAll)
}
