package convert

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// maxColumns is Excel's own limit.
const maxColumns = 16384

// A format says how a number is meant.
type format int

const (
	plainNumber format = iota
	percentage
	dateTime
	elapsed
)

type workbook struct {
	archive
	// shared holds the shared strings end to end, and sharedEnds where each ends.
	shared     []byte
	sharedEnds []int32
	// formats are by a cell's style number.
	formats  []format
	from1904 bool
}

// writeWorkbook writes each sheet under its name, a row a line, with tabs between cells.
func (a archive) writeWorkbook() error {
	b := workbook{archive: a}
	var names, ids []string
	targets := map[string]string{}
	err := cmp.Or(
		a.read("xl/workbook.xml", visitor{start: func(name string, attr func(string) string) {
			switch name {
			case "sheet":
				names, ids = append(names, attr("name")), append(ids, attr("id"))
			case "workbookPr":
				b.from1904 = b.from1904 || attr("date1904") == "1" || attr("date1904") == "true"
			}
		}}),
		a.read("xl/_rels/workbook.xml.rels", visitor{start: func(_ string, attr func(string) string) {
			target, isAbsolute := strings.CutPrefix(attr("Target"), "/")
			if !isAbsolute {
				target = path.Join("xl", target)
			}
			targets[attr("Id")] = target
		}}),
		b.readSharedStrings(), b.readFormats())
	for i := 0; err == nil && i < len(names); i++ {
		a.text.write("[sheet " + names[i] + "]\n")
		err = b.writeSheet(targets[ids[i]])
	}
	return err
}

func (b *workbook) readSharedStrings() error {
	return b.readIfPresent("xl/sharedStrings.xml", visitor{
		text: func(name string, text []byte) {
			if name == "t" {
				b.shared = append(b.shared, text...)
			}
		},
		end: func(name string) {
			if name == "si" {
				b.sharedEnds = append(b.sharedEnds, int32(len(b.shared)))
			}
		},
	})
}

func (b *workbook) readFormats() error {
	custom, inCellStyles := map[string]format{}, false
	return b.readIfPresent("xl/styles.xml", visitor{
		start: func(name string, attr func(string) string) {
			switch id := attr("numFmtId"); {
			case name == "numFmt":
				custom[id] = formatOfCode(attr("formatCode"))
			case name == "cellXfs":
				inCellStyles = true
			case name == "xf" && inCellStyles:
				f, isCustom := custom[id]
				if !isCustom {
					f = builtInFormat(id)
				}
				b.formats = append(b.formats, f)
			}
		},
		end: func(name string) { inCellStyles = inCellStyles && name != "cellXfs" },
	})
}

func builtInFormat(id string) format {
	switch n, _ := strconv.Atoi(id); {
	case n == 9 || n == 10:
		return percentage
	case n == 46:
		return elapsed
	case n >= 14 && n <= 22, n >= 27 && n <= 36, n == 45, n == 47, n >= 50 && n <= 58:
		return dateTime
	}
	return plainNumber
}

// formatOfCode reads a code such as d/m/yyyy, passing over its literals and colours.
func formatOfCode(code string) format {
	code = strings.ToLower(code)
	for i := 0; i < len(code); i++ {
		switch c := code[i]; {
		case strings.HasPrefix(code[i:], "[h"), strings.HasPrefix(code[i:], "[m]"), strings.HasPrefix(code[i:], "[mm]"):
			return elapsed
		case c == '"':
			i += strings.IndexByte(code[i+1:], '"') + 1
		case c == '[':
			i += strings.IndexByte(code[i+1:], ']') + 1
		case c == '\\' || c == '_' || c == '*':
			i++
		case c == '%':
			return percentage
		case strings.IndexByte("ymdhs", c) >= 0:
			return dateTime
		}
	}
	return plainNumber
}

func (b *workbook) writeSheet(part string) error {
	var value, formula []byte
	var kind, style string
	column, written := 0, 0 // the present cell's, and the last one's with a value, from 1
	return b.read(part, visitor{
		start: func(name string, attr func(string) string) {
			switch name {
			case "row":
				column, written = 0, 1
			case "c":
				column = min(max(column+1, columnOf(attr("r"))), maxColumns)
				value, formula, kind, style = value[:0], formula[:0], attr("t"), attr("s")
			}
		},
		text: func(name string, text []byte) {
			switch name {
			case "v", "t":
				value = append(value, text...)
			case "f":
				formula = append(formula, text...)
			}
		},
		end: func(name string) {
			if name == "row" {
				b.text.endLine()
			}
			if name != "c" {
				return
			}
			cell := unescape(b.cell(string(value), kind, style))
			if len(value) == 0 && len(formula) > 0 && kind != "str" { // it was never calculated
				cell = "=" + string(formula)
			}
			if strings.ContainsAny(cell, "\t\n\r") {
				cell = strconv.Quote(cell)
			}
			if cell != "" {
				b.text.write(strings.Repeat("\t", max(0, column-written)) + cell)
				written = column
			}
		},
	})
}

// unescape reads _x000D_, which is how a cell holds a character that XML cannot.
func unescape(cell string) string {
	const prefix, digits = "_x", 4
	if !strings.Contains(cell, prefix) {
		return cell
	}
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(cell, prefix)
		if out.WriteString(before); !found {
			return out.String()
		}
		code, err := strconv.ParseUint(rest[:min(len(rest), digits)], 16, 16)
		if err == nil && len(rest) > digits && rest[digits] == '_' && utf8.ValidRune(rune(code)) {
			out.WriteRune(rune(code))
			cell = rest[digits+1:]
		} else {
			out.WriteString(prefix)
			cell = rest
		}
	}
}

// columnOf returns 28 for AB7.
func columnOf(reference string) (column int) {
	for i := 0; i < min(len(reference), 3) && reference[i] >= 'A' && reference[i] <= 'Z'; i++ {
		column = column*26 + int(reference[i]-'A') + 1
	}
	return column
}

func (b *workbook) cell(value, kind, style string) string {
	number, err := strconv.ParseFloat(value, 64)
	switch i := int(number); {
	case err != nil:
		return value
	case kind == "s" && i == 0 && len(b.sharedEnds) > 0:
		return string(b.shared[:b.sharedEnds[0]])
	case kind == "s" && i > 0 && i < len(b.sharedEnds):
		return string(b.shared[b.sharedEnds[i-1]:b.sharedEnds[i]])
	case kind == "b":
		return strings.ToUpper(strconv.FormatBool(number != 0))
	case kind != "" && kind != "n":
		return value
	}
	f := plainNumber
	if i, err := strconv.Atoi(style); err == nil && i >= 0 && i < len(b.formats) {
		f = b.formats[i]
	}
	const lastDay = 2_958_465 // 9999-12-31
	switch seconds := int64(math.Round(number * 24 * 60 * 60)); {
	case f == percentage:
		return formatNumber(number*100) + "%"
	case f == plainNumber && strings.Trim(value, "-0123456789") == "": // an id may have more digits than a float
		return value
	case f == plainNumber || number < 0 || number > lastDay:
		return formatNumber(number)
	case f == elapsed || number < 1:
		return fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	default:
		return strings.TrimSuffix(time.Unix(b.dayZero(number).Unix()+seconds, 0).UTC().Format(time.DateTime), " 00:00:00")
	}
}

// formatNumber gives the 15 digits that Excel keeps, so that 0.1 is not 0.10000000000000001.
func formatNumber(n float64) string { return strconv.FormatFloat(n, 'g', 15, 64) }

func (b *workbook) dayZero(day float64) time.Time {
	switch {
	case b.from1904:
		return time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	case day < 60: // Excel counts a 29 February 1900
		return time.Date(1899, time.December, 31, 0, 0, 0, 0, time.UTC)
	}
	return time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
}
