package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
)

func encodeCaptured(c Captured) ([]byte, error) {
	if c.Client != nil {
		return Encode(*c.Client)
	}
	return Encode(*c.Server)
}

// tree parses JSON without rounding its numbers.
func tree(t *testing.T, text []byte) (object map[string]any) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&object); err != nil {
		t.Fatal(err)
	}
	return object
}

func roundTripFolder(t *testing.T, dir string) {
	messages := 0
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasPrefix(filepath.Ext(path), ".json") {
			return err
		}
		data, err := os.ReadFile(path)
		lines := bytes.Split(data, []byte("\n"))
		for c, err := range ReadCapture(path, bytes.NewReader(data)) {
			if err != nil {
				return err
			}
			again, err := encodeCaptured(c)
			if err != nil {
				return err
			}
			want, got := tree(t, lines[c.Line-1]), tree(t, again)
			if want["type"] == nil {
				got = got["snapshot"].(map[string]any)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s:%d:\n%s", path, c.Line, diff)
			}
			messages++
		}
		return err
	})
	if err != nil || messages == 0 {
		t.Fatalf("%d messages, error %v", messages, err)
	}
	t.Logf("%d messages", messages)
}

func TestMessagesRoundTrip(t *testing.T) { roundTripFolder(t, "testdata") }

func TestKbotCapturesRoundTrip(t *testing.T) {
	dirs := filepath.SplitList(os.Getenv("KBOT_WIRE"))
	if len(dirs) == 0 {
		t.Skip("KBOT_WIRE names no folder of kbot's captures")
	}
	for _, dir := range dirs {
		roundTripFolder(t, dir)
	}
}

func TestDecodeRefuses(t *testing.T) {
	for text, want := range map[string]string{
		`{"type":"join"`:   "not JSON at byte 14",
		`[]`:               "a message cannot be array",
		`{}`:               `needs the key "type"`,
		`{"type":"order"}`: `needs the key "order"`,
		`{"type":"hash"}`:  `unknown message type "hash"`,
		`{"type":"ack","ack":{"confirmedTick":-1}}`: "ack.confirmedTick cannot be number -1",
		strings.Repeat(" ", MaxClientMessage+1):     "the limit is 1048576",
		strings.Repeat("{}", maxObjects+1):          "objects; the limit is",
	} {
		if _, err := DecodeClient([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50s: got %v, want an error with %q", text, err, want)
		}
	}
	if _, err := DecodeServer([]byte(`{"type":"news"}`)); !errors.Is(err, ErrUnknownType) {
		t.Errorf("got %v, want ErrUnknownType", err)
	}
	if _, err := DecodeServer([]byte(strings.Repeat("0,", maxValues+1))); err == nil ||
		!strings.Contains(err.Error(), "values; the limit is") {
		t.Errorf("too many values give %v", err)
	}
	if _, err := Encode(ServerMessage{Type: TypeHeader}); err == nil {
		t.Error("a message without its payload encodes")
	}
}

func TestCapturesAsPeopleSaveThem(t *testing.T) {
	read := func(text string) (all []string) {
		for c, err := range ReadCapture("f", strings.NewReader(text)) {
			if err != nil {
				t.Fatal(err)
			}
			again, _ := encodeCaptured(c)
			all = append(all, string(again))
		}
		return all
	}
	clean := `{"type":"leave"}` + "\n" + `{"tick":1,"hash":"2","units":[]}` + "\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{
		"\ufeff" + strings.ReplaceAll(clean, "\n", " \r\n\r\n"),
		strings.TrimSpace(clean),
		utf16,
		strings.NewReplacer("{", "{\n  ", ",", ",\n  ", "}", "\n}").Replace(clean),
	} {
		if diff := cmp.Diff(read(clean), read(text)); diff != "" || len(read(text)) != 2 {
			t.Errorf("%q:\n%s", text, diff)
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestCaptureErrorsNameTheLine(t *testing.T) {
	var got []string
	text := "\n{\"type\":\"hash\"}\n{\"type\":\"leave\"}\n\n{\"type\":\"\\u001b\"}\n{\"type\n"
	for _, err := range ReadCapture("f", io.MultiReader(strings.NewReader(text), endless{})) {
		if err != nil {
			got = append(got, err.Error())
		}
	}
	want := []string{
		`f:2: a "hash" message needs the key "hash"`,
		`f:5: unknown message type "\x1b"`,
		"f:6: not JSON at byte 6: unexpected end of JSON input",
		"f:7: the message is longer than the limit of 67108864 bytes",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func FuzzCapture(f *testing.F) {
	for _, name := range []string{"client", "server"} {
		data, err := os.ReadFile("testdata/" + name + ".jsonl")
		if err != nil {
			f.Fatal(err)
		}
		for line := range bytes.Lines(data) {
			f.Add(line)
		}
	}
	f.Add([]byte("{\n\"tick\":1,\"units\":[{}]\n}\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		for c, err := range ReadCapture("f", bytes.NewReader(data)) {
			if err != nil {
				continue
			}
			first, err := encodeCaptured(c)
			if err != nil {
				t.Fatal(err)
			}
			var again Captured
			if err := again.decode(first); err != nil {
				t.Fatal(err)
			}
			if second, _ := encodeCaptured(again); !bytes.Equal(first, second) {
				t.Fatalf("%s became %s", first, second)
			}
		}
	})
}

func TestAShareReachesKbotInWholeAmountsAndUsExactly(t *testing.T) {
	command := &Command{Tick: 7, Orders: []order.Order{
		{Kind: order.Share, ShareTo: 1, ShareMetal: 25 * fixed.One / 2, ShareEnergy: 1 << 60},
		{Kind: order.Share, ShareTo: 1, ShareMetal: 3 * fixed.One},
	}}
	data, err := Encode(ServerMessage{Type: TypeCommand, Command: command})
	if err != nil {
		t.Fatal(err)
	}
	var stock struct {
		Command struct {
			Orders []struct{ ShareMetal, ShareEnergy int32 }
		}
	}
	err = json.Unmarshal(data, &stock)
	if got := fmt.Sprint(stock.Command.Orders); err != nil || got != "[{12 2147483647} {3 0}]" {
		t.Errorf("kbot reads %s: %v", got, err)
	}
	ours, err := DecodeServer(data)
	if err != nil || !reflect.DeepEqual(ours.Command, command) {
		t.Errorf("we read %+v: %v", ours.Command, err)
	}
}
