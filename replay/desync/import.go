package desync

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/fields"
	"github.com/kbot-replay/kbot-replay/replay/internal/files"
	"github.com/kbot-replay/kbot-replay/replay/internal/logs"
	"github.com/kbot-replay/kbot-replay/replay/internal/values"
	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// importedEngine is the Header.Engine of an imported replay.
const importedEngine = "imported"

// ImportOptions says how [Import] reads a dump, and what it writes.
type ImportOptions struct {
	Keys Keys
	Logs Logs

	// OrdersKey, if not "", is the member of each tick that lists the orders which led to it.
	// SetupKey is the one that the match starts from, in the first tick or before it. An engine
	// is given both as JSON, and neither is a part of the state.
	OrdersKey, SetupKey string

	// Fields chooses what is kept of each state. The replay says so, and the states of an engine or a
	// dump that it is compared with lose the same.
	Fields replay.Fields

	Evidence       replay.Evidence
	TicksPerSecond int
}

// Imported is what [Import] has written.
type Imported struct {
	First   uint32   `json:"first"`
	Last    uint32   `json:"last"`
	States  int64    `json:"states"`
	Orders  int      `json:"orders"`
	LeftOut []string `json:"leftOut,omitempty"`
}

// Import writes a dump as a replay. Errors call it by a name. A reader without ReadAt and Size
// is first copied to a temporary file. If the dump is cut off, so is the replay, and the error
// says so.
func Import(ctx context.Context, w io.Writer, name string, r io.Reader, o ImportOptions) (*Imported, error) {
	data, err := files.ReadLarge(r, logs.LooksLikeLog)
	if err != nil {
		return nil, replay.InFile(name, err)
	}
	defer data.Close()
	if _, err := replay.NewReader(data, data.Size()); err == nil {
		return nil, fmt.Errorf("%s: it is a replay already", name)
	}
	im := importer{ImportOptions: o}
	return im.run(ctx, w, logs.Input{Name: name, Data: data.SectionReader})
}

// ImportFolder is [Import] for a folder with a dump for each tick; see [IsRun].
func ImportFolder(ctx context.Context, w io.Writer, dir string, o ImportOptions) (*Imported, error) {
	parts := partsOf(dir)
	if parts == nil {
		return nil, fmt.Errorf("%s: to be one run, a folder must hold only a file for each tick, "+
			"with names that differ in a number", dir)
	}
	im := importer{ImportOptions: o}
	return im.run(ctx, w, logs.Input{Name: dir, Parts: parts})
}

// importLike makes a replay of a dump, to compare with one that was imported. It also returns
// what that leaves out.
func (r *loader) importLike(ctx context.Context, s *Side, h *replay.Header) (*Side, []string, error) {
	file, err := files.NewTemp()
	if err != nil {
		return nil, nil, err
	}
	r.closers = append(r.closers, func() { file.Close() })
	im := importer{schema: h.Schema, ImportOptions: ImportOptions{
		Keys:      Keys{Tick: r.Keys.Tick, ID: cmp.Or(r.Keys.ID, h.Import.IDKey)},
		OrdersKey: h.Import.OrdersKey, SetupKey: h.Import.SetupKey, Evidence: replay.EvidenceFull,
		Fields: h.Import.Fields(), Logs: r.Logs,
	}}
	if !logs.IsUsualTickKey(h.Import.TickKey) && r.Logs.TickPattern == "" {
		im.Keys.Tick = cmp.Or(im.Keys.Tick, h.Import.TickKey)
	}
	imported, err := im.run(ctx, file, s.asDump())
	if imported == nil {
		return nil, nil, err
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, nil, err
	}
	like, err := Read(s.Name, io.NewSectionReader(file, 0, size))
	if err != nil {
		return nil, nil, err
	}
	like.Converted = true
	return like, imported.LeftOut, nil
}

type importer struct {
	ImportOptions
	schema state.Schema // nil for that of the dump's own values

	file      *logs.Pass
	filter    *fields.Filter
	header    replay.Header
	layout    *state.Layout
	hasOrders bool // some tick has their key
	result    Imported
}

// run returns the result beside the error of a dump that is cut off.
func (im *importer) run(ctx context.Context, w io.Writer, in logs.Input) (*Imported, error) {
	chosen, choiceErr := fields.New(im.Fields)
	o, err := dumpOptions(im.Keys, im.Logs, im.Fields)
	if err := cmp.Or(choiceErr, err); err != nil {
		return nil, err
	}
	o.OnePass = true
	// An engine gives its states as JSON, which has no lines.
	o.Unordered = im.OrdersKey+im.SetupKey != "" || im.schema != nil && lacksLineOrder(im.schema)
	files, err := logs.Read(ctx, []logs.Input{in}, o, nil)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	file := files[0].Passes[0]
	im.file, im.filter = file, chosen
	if err := im.makeHeader(ctx); err != nil {
		return nil, err
	}
	im.result.First, im.result.Last, im.result.States = file.First, file.Last, file.Len()
	if err := im.write(ctx, w); err != nil {
		return nil, err
	}
	return &im.result, file.Damage
}

// makeHeader reads the dump once, for the header.
func (im *importer) makeHeader(ctx context.Context) error {
	var shape state.Shape
	for tick := range im.file.Ticks() {
		root, err := im.file.State(tick)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		_, setup := im.splitInputs(root)
		if im.header.Setup == nil && setup != nil {
			im.header.Setup = values.AppendJSON(nil, setup)
		}
		shape.Add(root)
	}
	if _, setup := im.splitInputs(im.file.Opening); setup != nil {
		im.header.Setup = values.AppendJSON(nil, setup)
	}
	switch {
	case im.SetupKey != "" && im.header.Setup == nil:
		return fmt.Errorf("%s: it has no key %q for the setup", im.file.Name, im.SetupKey)
	case im.OrdersKey != "" && !im.hasOrders:
		return fmt.Errorf("%s: no tick has the key %q for its orders", im.file.Name, im.OrdersKey)
	case len(im.file.Opening.Children) > 0:
		tree.SortByKey(im.file.Opening.Children)
		im.header.Game = values.AppendJSON(nil, im.file.Opening)
	}
	leftOut := im.file.LeftOut
	if im.file.Title != nil {
		leftOut = append(leftOut, "the title")
	}
	im.result.LeftOut = leftOut
	if im.schema == nil {
		if err := im.setSchema(shape.Schema()); err != nil {
			return replay.InFile(im.file.Name, err)
		}
	}
	im.layout = state.NewLayout(im.schema)
	h := &im.header
	h.Engine, h.Maker = importedEngine, new(replay.Build)
	h.Evidence, h.TicksPerSecond = im.Evidence, im.TicksPerSecond
	h.Import = &replay.Import{
		TickKey: im.file.TickKey(), IDKey: im.Keys.ID, OrdersKey: im.OrdersKey, SetupKey: im.SetupKey,
		Ignore: im.Fields.Ignore, Only: im.Fields.Only, LeftOut: leftOut, OpeningOrder: im.file.OpeningOrder,
	}
	return nil
}

// setSchema adopts the schema that the dump's values give. It marks the game's hash, and what is left out.
func (im *importer) setSchema(schema state.Schema) error {
	isHash := func(f state.Field) bool { return logs.IsHashName(f.Name) }
	if i := slices.IndexFunc(schema[0].Fields, isHash); i >= 0 && !im.file.IsHashLog() {
		schema[0].Fields[i].OwnHash = true
	}
	unchosen, err := im.filter.LeftOut()
	im.result.LeftOut = slices.Concat(unchosen, im.result.LeftOut)
	schema[0].Skipped = im.filter.Ignored()
	im.schema = schema
	return err
}

// splitInputs takes the orders and the setup out of a state, and then all that is not chosen.
func (im *importer) splitInputs(root *tree.Node) (orders []replay.Order, setup *tree.Node) {
	defer im.file.Prune(root, im.filter)
	list := logs.RemoveMember(root, im.OrdersKey)
	im.hasOrders = im.hasOrders || list != nil
	switch {
	case list == nil || list.Value.Kind == tree.Null || list.Value.Kind == tree.EmptyList:
	case len(list.Children) > 0 && list.Children[0].Row:
		for i := range list.Children {
			orders = append(orders, values.AppendJSON(nil, &list.Children[i]))
		}
	default:
		orders = []replay.Order{values.AppendJSON(nil, list)}
	}
	return orders, logs.RemoveMember(root, im.SetupKey)
}

// write starts a new stretch wherever the dump leaves ticks out.
func (im *importer) write(ctx context.Context, w io.Writer) error {
	var recorder *replay.Recorder
	for tick := im.file.First; ; {
		follows := recorder != nil && recorder.Tick()+1 == tick
		now, orders, err := im.read(tick, follows)
		switch {
		case err != nil:
		case follows:
			err = recorder.Record(orders, now)
		case recorder != nil:
			err = recorder.Resync(tick, now)
		default:
			recorder, err = replay.NewRecorder(w, &im.header, tick, now)
		}
		err = cmp.Or(err, ctx.Err())
		switch {
		case err != nil:
			return err
		case tick == im.file.Last && im.file.Damage != nil:
			return recorder.Flush()
		case tick == im.file.Last:
			return recorder.Finish(now)
		}
		tick, err = im.file.Next(tick + 1)
		if err != nil {
			return err
		}
	}
}

func (im *importer) read(tick uint32, follows bool) (now state.Snapshot, orders []replay.Order, err error) {
	root, err := im.file.State(tick)
	if err != nil {
		return now, nil, err
	}
	orders, setup := im.splitInputs(root)
	switch {
	case setup != nil && !bytes.Equal(values.AppendJSON(nil, setup), im.header.Setup):
		err = fmt.Errorf("%s:%d: tick %d has another setup than the first", im.file.Name, setup.Line, tick)
	case orders != nil && !follows:
		err = fmt.Errorf("%s: tick %d has orders, and there is no state before it that they could apply to; "+
			"write every tick from 0 on, each with the orders that led to it", im.file.Name, tick)
	}
	im.result.Orders += len(orders)
	return im.layout.Snapshot(root), orders, err
}
