package defs

import (
	"bytes"
	"math"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
)

// An encoded map is, in the primitives of codec.go:
//
//	"KMAP", version, name, width, height, heights, metal, void (a byte a cell, or empty),
//	sea level, gravity, least and greatest wind, tidal strength, water damage,
//	shots ignore water, list of starts (x, z), list of features (name, x, z)
//
// A map with meteors has version 2, and goes on with their weapon, radius, gap, duration and interval.
const (
	mapMagic       = "KMAP"
	mapVersion     = 1
	meteorsVersion = 2
)

// Encode returns the map in the form that [DecodeMap] reads.
func (m *Map) Encode() []byte {
	hasMeteors := m.Meteors != Meteors{}
	e := newEncoder(mapMagic, choose[int64](hasMeteors, meteorsVersion, mapVersion))
	e.text(m.Name)
	e.int(int64(m.Width))
	e.int(int64(m.Height))
	e.bytes(m.Heights)
	e.bytes(m.Metal)
	e.bytes(m.voidBytes())
	for _, n := range []int64{
		int64(m.SeaLevel), int64(m.Gravity), int64(m.MinWind), int64(m.MaxWind), int64(m.Tidal), int64(m.WaterDamage),
	} {
		e.int(n)
	}
	e.bool(m.ShotsIgnoreWater)
	e.count(len(m.Starts))
	for _, s := range m.Starts {
		e.int(int64(s.X))
		e.int(int64(s.Z))
	}
	e.count(len(m.Features))
	for _, f := range m.Features {
		e.text(f.Name)
		e.int(int64(f.X))
		e.int(int64(f.Z))
	}
	if hasMeteors {
		e.text(m.Meteors.Weapon)
		for _, n := range []int32{m.Meteors.Radius, m.Meteors.Gap, m.Meteors.Duration, m.Meteors.Interval} {
			e.int(int64(n))
		}
	}
	return e.data
}

// voidBytes returns a byte for each cell, or nil if no cell is void.
func (m *Map) voidBytes() []byte {
	if !slices.Contains(m.Void, true) {
		return nil
	}
	cells := make([]byte, len(m.Void))
	for i, void := range m.Void {
		if void {
			cells[i] = 1
		}
	}
	return cells
}

// DecodeMap reads what [Map.Encode] gave, and validates it. It is safe on any
// bytes, and keeps no reference to them.
func DecodeMap(data []byte) (*Map, error) {
	hasMeteors := bytes.HasPrefix(data, newEncoder(mapMagic, meteorsVersion).data)
	d := newDecoder("map", mapMagic, choose[int64](hasMeteors, meteorsVersion, mapVersion), data)
	layer := func() []byte {
		cells := d.bytes()
		d.require(len(cells) <= MaxMapCells*MaxMapCells, "a layer is too long")
		if d.err != nil {
			return nil
		}
		return slices.Clone(cells)
	}
	m := &Map{Name: d.text(), Width: d.int32(), Height: d.int32(), Heights: layer(), Metal: layer()}
	if void := layer(); void != nil {
		d.require(slices.Max(void) == 1, "the void layer is malformed")
		m.Void = make([]bool, len(void))
		for i := range void {
			m.Void[i] = void[i] != 0
		}
	}
	m.SeaLevel = d.int32()
	m.Gravity = fixed.Num(d.int32())
	m.MinWind = d.int32()
	m.MaxWind = d.int32()
	m.Tidal = fixed.Wide(d.int("the tide", 0, math.MaxInt64))
	m.WaterDamage = d.int32()
	m.ShotsIgnoreWater = d.bool()
	for range d.count("the number of starts", maxStarts) {
		m.Starts = append(m.Starts, fixed.Vec2{X: fixed.Num(d.int32()), Z: fixed.Num(d.int32())})
	}
	for range d.count("the number of features", MaxMapFeatures) {
		m.Features = append(m.Features, MapFeature{d.text(), d.int32(), d.int32()})
	}
	if hasMeteors {
		m.Meteors = Meteors{d.text(), d.int32(), d.int32(), d.int32(), d.int32()}
		d.require(m.Meteors.Weapon != "", "the meteors have no weapon")
	}
	if err := d.finish(); err != nil {
		return nil, err
	}
	if err := m.Validate(); err != nil {
		return nil, err
	}
	return m, nil
}
