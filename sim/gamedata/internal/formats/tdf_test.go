package formats

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// show writes a tree back as text.
func show(s *tdf.Section) string {
	var b strings.Builder
	for _, f := range s.Fields {
		b.WriteString(f.Key + "=" + f.Value + ";")
	}
	for _, child := range s.Sections {
		b.WriteString("[" + child.Name + "]{" + show(child) + "}")
	}
	return b.String()
}

func TestParseTDF(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("[a]{x=1;}")
	for _, c := range []struct{ name, text, want, problem string }{
		{"empty", "", "", ""},
		{"case and order", "[A]\n{\n Zed = Two  Words ;\n B=1;\n [In] {x=2;} }",
			"[a]{b=1;zed=Two Words;[in]{x=2;}}", ""},
		{"comments", "// top\n[a]{x=1/* c */;y=a// gone;\nb;z=a/b;}/*\n*/", "[a]{x=1;y=a b;z=a/b;}", ""},
		{"last key wins", "[a]{x=1;X=2;}", "[a]{x=2;}", ""},
		{"repeated sections", "[a]{x=1;}[a]{x=2;}", "[a]{x=1;}[a]{x=2;}", ""},
		{"spare signs", "[a]{x=1;;y=b=c;z=;};", "[a]{x=1;y=b=c;z=;}", ""},
		{"semicolon on the next line", "[a]{x=1\n;y=2;}", "[a]{x=1;y=2;}", ""},
		{"CRLF", "[a]\r\n{\r\nx=oo\r\n\too;\r\n}\r\n\x1a", "[a]{x=oo oo;}", ""},
		{"CR", "[a]\r{// c\rx=1;\r}", "[a]{x=1;}", ""},
		{"no-break space", "[a]{\u00a0x\u00a0=1;}", "[a]{x=1;}", ""},
		{"byte-order mark", "\ufeff[a]{x=1;}", "[a]{x=1;}", ""},
		{"UTF-16", utf16, "[a]{x=1;}", ""},
		{"Windows-1252", "[a]{x=\xe9;}", "[a]{x=\xe9;}", ""},
		{"NUL padding", "[a]{x=1;}\x00\x00", "[a]{x=1;}", ""},
		{"no semicolon", "[a]{\nx=1\ny=2;}", "[a]{x=1;y=2;}", `2: the value of "x" has no ;`},
		{"no last semicolon", "[a]{\nx=1\n}[b]{y=2;}", "[a]{x=1;}[b]{y=2;}", `2: the value of "x" has no ;`},
		{"no semicolon on one line", "[a]{x=1 }\n[b]{y=2;}", "[a]{x=1;}[b]{y=2;}", `1: the value of "x" has no ;`},
		{"no equals sign", "[a]{\n\nx 1;\ny=2;}", "[a]{y=2;}", `3: found "x 1" where`},
		{"no bracket", "[a\n{x=1;}", "[a]{x=1;}", "1: [a has no closing ]"},
		{"no opening brace", "[a]\nx=1;}", "[a]{x=1;}", "1: [a] is not followed by {"},
		{"no body", "[a]\n[b]{x=1;}", "[b]{x=1;}", "1: [a] is not followed by {"},
		{"spare brace", "[a]{}\n}", "[a]{}", "2: this } closes no section"},
		{"key outside", "x=1;", "", `1: "x" is outside every section`},
		{"open comment", "[a]{}\n/* [b]{}", "[a]{}", "2: this /* has no */"},
		{"cut off", "\n[a]{x=1;", "[a]{x=1;}", "lost 2: [a] has no closing }"},
		{"NUL", "[a]{}\n\x00[b]{}", "[a]{}", "lost 2: a NUL byte"},
	} {
		t.Run(c.name, func(t *testing.T) {
			root, problems, err := (&TDFParser{MaxEntries: 100}).Parse("f", []byte(c.text))
			if err != nil || show(root) != c.want {
				t.Fatalf("got %q, %v; want %q", show(root), err, c.want)
			}
			got := ""
			for _, p := range problems {
				if p.Lost {
					got += "lost "
				}
				got += fmt.Sprintf("%d: %s", p.Line, p.Message)
			}
			if len(problems) > 1 || !strings.HasPrefix(got, c.problem) || (got == "") != (c.problem == "") {
				t.Errorf("problems %q; want %q", got, c.problem)
			}
		})
	}
}

func TestTDFLimits(t *testing.T) {
	p := TDFParser{MaxEntries: 100}
	if _, _, err := p.Parse("f", []byte(strings.Repeat("[a]{", tdf.MaxDepth+1))); err == nil ||
		!strings.Contains(err.Error(), "f:1: sections nest") {
		t.Errorf("deep nesting: %v", err)
	}
	if _, _, err := p.Parse("g",
		[]byte(strings.Repeat("[a]{}", 90))); err == nil || !strings.Contains(err.Error(), "more than 100") {
		t.Errorf("the budget is shared between files: %v", err)
	}
	_, problems, _ := (&TDFParser{}).Parse("h", []byte(strings.Repeat("junk\n", 500)))
	if len(problems) != maxProblems+1 || !problems[maxProblems].Lost {
		t.Errorf("got %d problems for a file of junk", len(problems))
	}
}

func FuzzTDF(f *testing.F) {
	f.Add("[a]\r\n{ x=1.5e3; // c\n [b]{y=oo\n oo;} /* d */ z=2\n}")
	f.Add("\xff\xfe[\x00a\x00]\x00{\x00")
	f.Fuzz(func(t *testing.T, text string) {
		root, _, err := (&TDFParser{MaxEntries: 1000}).Parse("f", []byte(text))
		if err != nil {
			return
		}
		for queue := []*tdf.Section{root}; len(queue) > 0; queue = slices.Concat(queue[1:], queue[0].Sections) {
			for i, field := range queue[0].Fields {
				if queue[0].Field(field.Key) != &queue[0].Fields[i] || strings.ContainsAny(field.Value, "\r\n\t;") {
					t.Fatalf("field %+v is not canonical", field)
				}
				if n, _ := tdf.ParseNumber(field.Value); n.Int() > 0 && n.Scale(1<<16, 30) < 0 {
					t.Fatalf("%q overflows", field.Value)
				}
			}
		}
	})
}
