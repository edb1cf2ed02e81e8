// Package view serves a page that shows one or two recordings: their map, their timeline and
// their rows, at any tick.
//
// It shows a state only if that has the recorded hash, and takes its verdicts from package
// desync, so the page cannot disagree with the command line.
package view

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/replay/why"
)

// Options says what [Serve] may use besides the files.
type Options struct {
	// Options is as for [desync.Diff]. Its Tick is not used.
	desync.Options

	// Position names the fields of a row that say how far east and south it is, if those
	// do not have the usual names.
	Position [2]string

	// Why, if not nil, is shown beside the files.
	Why *why.Report

	// Host, if not "", is a name by which a browser may reach the listener besides its address.
	Host string

	// Ready, if not nil, is called with the page's URL once the files are open.
	// Beyond loopback that URL holds a secret, without which the server refuses every request.
	Ready func(url string) error
}

// engineCommand returns the command that runs a side, or nil if the Driver does.
func (o *Options) engineCommand(side int) []string { return [2][]string{o.EngineA, o.EngineB}[side] }

// Serve answers browsers on a listener until ctx ends, and then returns nil. It reads only the
// one or two files at the paths, and changes nothing. It closes the listener.
func Serve(ctx context.Context, l net.Listener, paths []string, o Options) error {
	defer l.Close()
	if isBeyondLoopback(l.Addr()) && o.Ready == nil {
		return errors.New("beyond loopback the page's URL holds a secret; set Options.Ready to be given it")
	}
	o.Tick = nil
	var watched []*watchedFile
	for _, path := range paths {
		w := watch(path)
		defer w.close()
		watched = append(watched, w)
	}
	files, err := desync.OpenSession(ctx, paths, o.Options)
	if err != nil {
		return err
	}
	defer files.Close()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	v := &viewer{files: files, watched: watched, options: o, serving: ctx, id: rand.Text()}
	for i := range files.Sides {
		driver := o.Driver
		if command := o.engineCommand(i); command != nil {
			process := engine.Program{Command: command, Timeout: o.Timeout}.Driver(ctx)
			defer process.Close() // the page has shown any failure
			driver = process
		}
		v.sides = append(v.sides, newCachedSide(files.Sides, i, driver, &o))
	}
	if err := v.prepare(ctx); err != nil {
		return err
	}
	var scanning sync.WaitGroup
	v.startScan = sync.OnceFunc(func() { scanning.Go(func() { v.scan(ctx) }) })
	defer scanning.Wait()
	defer stop()
	return v.serve(ctx, l)
}

func (v *viewer) serve(ctx context.Context, l net.Listener) (err error) {
	handler, root := guard(v.routes(), v.options.Host), ""
	if isBeyondLoopback(l.Addr()) {
		root = "/" + rand.Text()
		handler = underSecret(root, handler)
	}
	server := &http.Server{
		Handler:           handler,
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
		MaxHeaderBytes:    64 << 10,
	}
	if v.options.Ready != nil {
		if err := v.options.Ready(pageURL(l.Addr(), root)); err != nil {
			return err
		}
	}
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(l) }()
	select {
	case <-ctx.Done():
	case err = <-stopped:
	}
	// Shutdown would wait for a browser's spare connections. The requests end with ctx, and Lock waits for them.
	err = cmp.Or(err, server.Close())
	v.requests.Lock()
	return err
}
