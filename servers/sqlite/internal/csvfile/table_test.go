package csvfile

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
)

func inspect(t *testing.T, file string) (*Table, error) {
	return Inspect(t.Context(), strings.NewReader(file), Options{Encoding: encoding.Nop, EncodingSetting: "--encoding", MaxRowBytes: 1 << 20})
}

// read returns a file's table as "a,b / 1,'x'", and its warnings or its error.
func read(t *testing.T, file string) (table, warnings string) {
	source, err := inspect(t, file)
	if err != nil {
		return "", err.Error()
	}
	var cells []string
	for _, column := range source.Columns {
		cells = append(cells, column.Name)
	}
	lines := []string{strings.Join(cells, ",")}
	err = source.Each(t.Context(), func(row []engine.Value, _ int) error {
		for i, v := range row {
			cells[i] = [...]string{"NULL", fmt.Sprint(v.Int), fmt.Sprint(v.Real), "'" + v.Text() + "'"}[v.Kind]
		}
		lines = append(lines, strings.Join(cells, ","))
		return nil
	})
	if err != nil {
		t.Fatalf("%q: %v", file, err)
	}
	for _, note := range source.Notes {
		if note.Warns {
			warnings += note.Text + "\n"
		}
	}
	return strings.Join(lines, " / "), warnings
}

const (
	header = "name,amount,day\n"
	rows   = "Zoë,1234.5,2024-01-25\nAl,-2,2024-02-03\n"
	clean  = "name,amount,day / 'Zoë',1234.5,'2024-01-25' / 'Al',-2,'2024-02-03'"
)

func respelt(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(header + rows) }

// Each case is a file, its table, and part of its warning or error if it should have one.
var cases = [][3]string{
	{header + rows, clean},
	{"\uFEFF" + respelt("\n", "\r\n"), clean},
	{respelt("\n", "\r"), clean},
	{respelt(",", "\t"), clean},
	{respelt(",", " | "), clean},
	{respelt(",", ";", ".", ","), clean},
	{respelt(",", ";", "1234.5", "1.234,5"), clean},
	{respelt(",", ";", "1234.5", "1\u00a0234,5"), clean},
	{respelt("1234.5", `"$1,234.50"`, ",-2", ",($2)"), clean},
	{respelt("1234.5", "1.2345E+03", ",-2", ",2-"), clean},
	{respelt("1234.5", "１２３４．５", ",-2", ",−2", "ë", "e\u0308"), clean},
	{respelt("2024-01-25", "25/01/2024", "2024-02-03", "03/02/2024"), clean},
	{respelt("2024-01-25", "1/25/2024", "2024-02-03", "2/3/2024"), clean},
	{respelt("2024-01-25", "25.1.2024", "2024-02-03", "2024/2/3"), clean},
	{respelt("2024-01-25", `"January 25th, 2024"`, "2024-02-03", "3-FEB-2024"), clean},
	{respelt("\n", ",\n", "name", ` "name " `), clean},
	{respelt("2024-01-25", `"Thursday, January 25, 2024"`, "2024-02-03", "Sat 3.2.2024"), clean},
	{"sep=;\n" + respelt(",", ";"), clean},
	{"Sales,,\n,,\n" + header + "\n  \n" + rows + ",,\n", clean},
	{"# Exported: today\n# By: me\n" + header + rows, clean},
	{respelt("Al,", header+"Al,"), clean},
	{"Exported,2024-05-01\nRows,2\n\n" + header + rows, clean, "starts on line 4"},
	{"Who,What,What\n" + header + rows, clean, "starts on line 2"},
	{header + ",EUR,\n" + rows, clean, "gives units"},
	{header + rows + "Total,1232.5,\n\nMade by a program\n", clean, "holds the totals"},
	{header + rows + "Total sales,1232.5,\n", clean, "holds the totals"},
	{"```csv\n" + header + rows + "```\n", clean, "remarks"},

	{"a,b\nx,1\nTotal,5\n", "a,b / 'x',1 / 'Total',5", "may be totals"},
	{"a,b\nx,1\ny,2\nEast Total,3\nz,4\nTotal for West,4\n", "a,b / 'x',1 / 'y',2 / 'East Total',3 / 'z',4 / 'Total for West',4", `"East Total" on line 4 and 1 more`},
	{"a,b\nHeat,1995\nUp,2009\nTotal Recall,1990\n", "a,b / 'Heat',1995 / 'Up',2009 / 'Total Recall',1990"},
	{"a,b,c\nAl,Rome,1\nBo,\",2\nCy,\",3\n", "a,b,c / 'Al','Rome',1 / 'Bo',',2\nCy,',3", `may lack rows`},
	{"a,b,c\nAl,\"1 Way,\nRome\",1\n", "a,b,c / 'Al','1 Way,\nRome',1"},
	{"a,b\nx, $-   \ny,$5\nz,- $\n", "a,b / 'x',0 / 'y',5 / 'z',0"},
	{"a,b\nx,5%\ny,0\n", "a,b / 'x',5 / 'y',0"},
	{"a,b\nx,5%\ny,0.07\n", "a,b / 'x','5%' / 'y','0.07'", `"0.07" on line 3 is not in %`},
	{"a,b\n1.250,\"1,2\"\n", "a,b / '1.250',1.2", `"1.250" on line 2 could be decimal`},
	{"a,b\n=\"007\",=\"a\"&\"b\"\n\"=\"\"8\"\"\",=\"\"\n", `a,b / '007','="a"&"b"' / '8',NULL`},
	{
		"a,b\n2024-01-25 13:05:00+01,2024-01-25 13:05:00.5 UTC\n2024-01-25T13:05:00-0530,2024-01-25 01:05 p.m.\n",
		"a,b / '2024-01-25 13:05:00+01:00','2024-01-25 13:05:00.5Z' / '2024-01-25 13:05:00-05:30','2024-01-25 13:05'",
	},
	{"a,b\nx,1\ny,\nz\n", "a,b / 'x',1 / 'y',NULL / 'z',NULL", "short"},
	{"a,b\nx,y\n\nz,w\n1,2\n", "a,b / 'x','y' / 'z','w' / '1','2'"},
	{"a,b,c\nx,,\ny,1,2\n", "a,b,c / 'x',NULL,NULL / 'y',1,2"},
	{"a,A,,a_2\n1,2,3,4\n", "a,A_3,column_3,a_2 / 1,2,3,4"},
	{",a\n0,x\n1,y\n", "column_1,a / 0,'x' / 1,'y'"},
	{"land,2023,2024\nX,1,2\n", "land,2023,2024 / 'X',1,2"},
	{"1,x\n2,y\n", "column_1,column_2 / 1,'x' / 2,'y'", "no header"},
	{"a\n1,5\n2,25\n", "a / 1.5 / 2.25"},
	{"a\nx\ny, z\nw\n", "a / 'x' / 'y, z' / 'w'"},
	{"a,b\n", "a,b"},
	{"a\n1\n\"\"\n\n2\n", "a / 1 / NULL / 2", "blank lines"},
	{"# one\n# two\na\n1\n", "a / 1"},
	{"Details,Values\nday,n\n2024-01-05,1\n", "day,n / '2024-01-05',1", "starts on line 2"},
	{"time,way\ns,m\n1,2\n", "time,way / 1,2", "gives units"},
	{"a,b\n2024-01-25T13:05:00Z,x\n", "a,b / '2024-01-25 13:05:00Z','x'"},
	{"a\tb\n\"Al\" B\t5\" nail\n", `a,b / '"Al" B','5" nail'`},
	{"a,b,c,d,e\n007,12345678901234567,+4915112345,12E3,10.100.200.123\n8,1,+4915112346,13E3,10.100.200.124\n", "a,b,c,d,e / '007','12345678901234567','+4915112345','12E3','10.100.200.123' / '8','1','+4915112346','13E3','10.100.200.124'"},
	{"a,b\nTRUE,NA\nfalse,DE\n", "a,b / 'true','NA' / 'false','DE'"},
	{"a,b\n1.234,1/25/2024 1:05 PM\n", "a,b / 1.234,'2024-01-25 13:05'"},
	{"a;b\n1.234;0,5\n", "a,b / 1234,0.5"},
	{"a;b\n1.234;x\n", "a,b / '1.234','x'", "could be decimal"},
	{"a,b\n\"1,234\",x\n", "a,b / 1234,'x'", "between thousands"},
	{"a;b\n1.5;x\n1,5;y\n", "a,b / '1.5','x' / '1,5','y'", "decimal comma"},
	{"a,b\n$1,x\n€2,y\n", "a,b / '$1','x' / '€2','y'", "not in $"},
	{"a,b\n1,x\nn/a,y\n", "a,b / 1,'x' / NULL,'y'", `NULL for "n/a" on line 3`},
	{"a,b\n1,x\n2 kg,y\n", "a,b / '1','x' / '2 kg','y'", `"2 kg" on line 3`},
	{"a,b\n01/02/2024,x\n", "a,b / '01/02/2024','x'", "day or the month first"},
	{"a,b\n1/25/24,x\n", "a,b / '1/25/24','x'", "century"},
	{"a,b\n13/1/2024,x\n1/13/2024,y\n", "a,b / '13/1/2024','x' / '1/13/2024','y'", "has the day first"},
	{"a,b\n555 123 456,x\n48 555 123 457,y\n112,z\n", "a,b / '555 123 456','x' / '48 555 123 457','y' / '112','z'", `"555 123 456" on line 2 could be a telephone number`},
	{"a,b\n555.123.456,1.250\n", "a,b / '555.123.456',1.25", "telephone number"},
	{"a;b;c;d\n5 123 456;5 123 456;5.123.456;5 123 456 €\n12 500;0,5;-1;2 €\n", "a,b,c,d / 5123456,5.123456e+06,5123456,5123456 / 12500,0.5,-1,2"},
	{"Name,,,\nAl,Rome,Red,Cook\nBo,Oslo,Blue,Vet\n", "Name,column_2,column_3,column_4 / 'Al','Rome','Red','Cook' / 'Bo','Oslo','Blue','Vet'", "beyond its last named column"},
	{"Who,,\nAl,Rome,Red\nBo,Oslo,Red\n", "Who,column_2,column_3 / 'Al','Rome','Red' / 'Bo','Oslo','Red'", "beyond its last named column"},
	{"Who,,\nAl,1,2\nBo,3,4\n", "Who,column_2,column_3 / 'Al',1,2 / 'Bo',3,4", "beyond its last named column"},
	{"Staff,,\nName,Town,Team\nBo,Oslo,Red\n", "Name,Town,Team / 'Bo','Oslo','Red'"},
	{"Staff,,\n,,\nWho,Town,Team\nBo,Oslo,Red\n", "Who,Town,Team / 'Bo','Oslo','Red'"},
	{"Staff,,\nWho,Town,Team\nBo,Oslo,Red\n", "Who,Town,Team / 'Bo','Oslo','Red'", `If "Staff" is the header, a row is missing`},
	{"Sales,,\nArea,2023,2024\nN,1,2\nS,2023,4\n", "Area,2023,2024 / 'N',1,2 / 'S',2023,4", `If "Sales" is the header`},
	{"Staff,,\nWho,Role @ work,Team\nBo,Vet,Red\n", "Who,Role @ work,Team / 'Bo','Vet','Red'", `If "Staff" is the header`},
	{"date,b\n45316,x\n", "date,b / 45316,'x'", "day numbers"},

	{"a,b\n\"x\ny\",1\nSmith, Al,2\nz,3\n", "", "line 4 has 3 values"},
	{"a,b\n1,\"x\n2,y\n", "", "line 2: a quote is never closed"},
	{"a,b\n1,caf\xe9\n", "", "line 2 is not UTF-8 text. Set --encoding"},
	{"a\x00,\x00b\x00\n\x00", "", "--encoding"},
	{"a,\"b\nx,y\n", "", "line 1: a quote is never closed"},
	{"\n", "", "empty"},
}

func TestLimits(t *testing.T) {
	for file, want := range map[string]string{
		strings.Repeat("a,", maxColumns-1) + "a\n":           "",
		strings.Repeat("a,", maxColumns) + "a\n":             "2001 columns",
		strings.Repeat("a,", maxCells) + "a\n":               "over 65536 values",
		"a,b\n1," + strings.Repeat("x", 1<<20-3) + "\n2,y\n": "",
		"a,b\n1," + strings.Repeat("x", 1<<20-2) + "\n2,y\n": "line 2: the row is over the limit",
		"a,b\n1,\"" + strings.Repeat("2,y\n", 1<<20):         "line 2: the row is over the limit",
	} {
		if _, problem := read(t, file); !strings.Contains(problem, want) || want == "" && problem != "" {
			t.Errorf("a file of %d bytes gave %.200q, want %q", len(file), problem, want)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, c := range cases {
		table, warnings := read(t, c[0])
		if table != c[1] || !strings.Contains(warnings, c[2]) || c[2] == "" && warnings != "" {
			t.Errorf("%q\n got %s\nwant %s\n got warnings %q, want %q", c[0], table, c[1], warnings, c[2])
		}
	}
}

func TestALateCellDecidesItsColumn(t *testing.T) {
	table, _ := read(t, "a,b\r\n"+strings.Repeat("1,\"01/02/2024\"\r\n", 40_000)+"007,13/02/2024")
	if want := "a,b" + strings.Repeat(" / '1','2024-02-01'", 40_000) + " / '007','2024-02-13'"; table != want {
		t.Errorf("got %.60s ... in %d bytes, want %d", table, len(table), len(want))
	}
}

// FuzzShape holds that any file is refused with a code, or has each of its rows or a note.
func FuzzShape(f *testing.F) {
	for _, c := range cases {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, file string) {
		source, err := inspect(t, file)
		if err != nil {
			if fault.CodeOf(err) == fault.Internal {
				t.Fatal(err)
			}
			return
		}
		read(t, file)
		records := 0
		for reader := source.open(source.separator); reader.next(); {
			records++
		}
		if records > source.Rows+1 && len(source.Notes) == 0 && !strings.Contains(strings.ToLower(file), "sep=") {
			t.Fatalf("%d records became %d rows without a note", records, source.Rows)
		}
	})
}

// FuzzRecords holds that what encoding/csv writes is read back.
func FuzzRecords(f *testing.F) {
	f.Add(`a "b"`, "c,\r\nd")
	f.Fuzz(func(t *testing.T, a, b string) {
		var file bytes.Buffer
		if err := csv.NewWriter(&file).WriteAll([][]string{{a, "x", b}}); err != nil {
			t.Fatal(err)
		}
		reader := recordReader{source: &file, separator: ',', maxBytes: 1 << 30}
		if !reader.next() || len(reader.cells) != 3 || !bytes.Equal(reader.cells[0], bare([]byte(a))) || !bytes.Equal(reader.cells[2], bare([]byte(b))) {
			t.Fatalf("got %q, %v", reader.cells, reader.err)
		}
	})
}
