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

	"github.com/kbot-replay/kbot-replay/replay"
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

	// Ready, if not nil, is called once the files are open and the page can be had at a URL.
	// Beyond loopback that URL holds a secret, without which the server refuses every request.
	Ready func(url string) error
}

// Serve answers browsers on a listener until ctx ends, and then returns nil. It reads only the
// one or two files at the paths, and changes nothing. It closes the listener.
func Serve(ctx context.Context, l net.Listener, paths []string, o Options) error {
	defer l.Close()
	if isBeyondLoopback(l.Addr()) && o.Ready == nil {
		return errors.New("beyond loopback the page's URL holds a secret; set Options.Ready to be given it")
	}
	o.Tick = nil
	files, err := desync.OpenSession(ctx, paths, o.Options)
	if err != nil {
		return err
	}
	defer files.Close()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	drivers := make([]replay.Driver, len(files.Sides))
	for i := range drivers {
		drivers[i] = o.Driver
		if command := o.engine(i); command != nil {
			process := engine.NewDriver(ctx, command, o.Timeout)
			defer process.Close() // the page has told of any failure
			drivers[i] = process
		}
	}
	v, err := newViewer(ctx, files, drivers, o)
	if err != nil {
		return err
	}
	defer v.work.Wait()
	defer stop()
	return v.serve(ctx, l)
}

// engine returns the command that runs a side, or nil.
func (o *Options) engine(side int) []string { return [2][]string{o.EngineA, o.EngineB}[side] }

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
	v.startSurveys = sync.OnceFunc(func() {
		for _, s := range v.sides {
			v.work.Go(func() { s.survey.run(ctx, s, &v.priority) })
		}
	})
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(l) }()
	select {
	case <-ctx.Done():
	case err = <-stopped:
	}
	// Requests have ended with ctx. A browser's spare connections would hold up a shutdown.
	err = cmp.Or(err, server.Close())
	v.requests.Lock()
	return err
}
