package desync

import (
	"bytes"
	"encoding/json"
	"strconv"
)

// Value is one side of a [Change].
type Value struct {
	Raw  int64
	Text string // as people read it; "" if that side lacks the row
	JSON string // of a value that has no raw form, such as a string in a wire snapshot
}

func number(n int64) Value { return Value{Raw: n, Text: strconv.FormatInt(n, 10)} }

// MarshalJSON gives the raw integer, or null if that side lacks the row.
func (v Value) MarshalJSON() ([]byte, error) {
	switch {
	case v.JSON != "":
		return []byte(v.JSON), nil
	case v.Text == "":
		return []byte("null"), nil
	}
	return strconv.AppendInt(nil, v.Raw, 10), nil
}

// UnmarshalJSON reads what [Value.MarshalJSON] writes. Text is then the plain form of
// the value; see [Texts].
func (v *Value) UnmarshalJSON(data []byte) error {
	*v = Value{}
	if n, err := strconv.ParseInt(string(data), 10, 64); err == nil {
		*v = number(n)
		return nil
	}
	switch {
	case string(data) == "null":
		return nil
	case bytes.HasPrefix(data, []byte(`"`)):
		v.JSON = string(data)
		return json.Unmarshal(data, &v.Text)
	}
	var compact bytes.Buffer
	err := json.Compact(&compact, data)
	v.JSON = compact.String()
	v.Text = v.JSON
	return err
}

// isPlain reports whether the value's JSON gives its text.
func (v Value) isPlain() bool {
	var read Value
	data, _ := v.MarshalJSON() // it never fails
	return read.UnmarshalJSON(data) == nil && read.Text == v.Text
}

// Texts holds, by path, a's and b's value as people read them, such as "12.5" or
// "3 (jackal)". It has only the changes whose JSON does not tell that.
type Texts map[string][2]string

func textsOf(changes []Change) (texts Texts) {
	for _, c := range changes {
		if c.A.isPlain() && c.B.isPlain() {
			continue
		}
		if texts == nil {
			texts = Texts{}
		}
		texts[c.Path] = [2]string{c.A.Text, c.B.Text}
	}
	return texts
}

// of returns both values of a change as people read them.
func (t Texts) of(c Change) (a, b string) {
	if texts, ok := t[c.Path]; ok {
		return texts[0], texts[1]
	}
	return c.A.Text, c.B.Text
}
