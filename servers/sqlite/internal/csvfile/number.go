package csvfile

import (
	"bytes"
	"net/netip"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// The two readings of a number, and of a date.
const (
	decimalPoint, dayFirst   = 0, 0
	decimalComma, monthFirst = 1, 1
)

const (
	// maxDigits is the most that every program keeps exact. A longer integer is an identifier.
	maxDigits = 15
	// maxNumberBytes bounds the work on a cell that only starts like a number.
	maxNumberBytes = 48
	// phoneDigits after a plus make a telephone number, and in groups they may.
	phoneDigits = 7
	// spaces can stand between thousands.
	spaces = " \u00a0\u202f\u2009"
)

// A number is a cell as it reads with a decimal point and with a decimal comma.
type number struct {
	value              [2]float64
	valid, hasFraction [2]bool
	// unit is a currency sign or %.
	unit rune
	// identifier marks digits that are not a quantity, such as 007.
	identifier bool
	// respelt marks what SQL would not take as a number as it stands.
	respelt bool
	// grouped counts the digits if spaces or points split them into threes.
	grouped int
}

func (n *number) isNumber() bool { return n.valid[decimalPoint] || n.valid[decimalComma] }

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// read reports whether the cell is a number or an identifier.
func (n *number) read(cell []byte) bool {
	*n = number{}
	if len(cell) == 0 || len(cell) > maxNumberBytes || 'a' <= cell[0]|' ' && cell[0]|' ' <= 'z' {
		return false
	}
	if !n.readPlain(cell) {
		n.readSpelt(string(cell))
	}
	return n.isNumber() || n.identifier
}

// readPlain reads the common forms -12 and 12.50, which have one reading.
func (n *number) readPlain(cell []byte) bool {
	digits, negative := bytes.CutPrefix(cell, []byte("-"))
	if len(digits) == 0 || len(digits) > maxDigits || len(digits) > 1 && digits[0] == '0' && digits[1] != '.' {
		return false
	}
	var whole, scale int64
	for i, b := range digits {
		switch {
		case isDigit(b):
			whole, scale = whole*10+int64(b-'0'), scale*10
		case b == '.' && scale == 0 && i > 0 && i < len(digits)-1:
			scale = 1
		default:
			return false
		}
	}
	if scale == 1000 { // the point may stand between thousands
		return false
	}
	value := float64(whole) / float64(max(scale, 1)) // exact, as both fit a float's mantissa
	if negative {
		value = -value
	}
	n.value, n.valid, n.hasFraction = [2]float64{value, value}, [2]bool{true, scale == 0}, [2]bool{scale > 0}
	return true
}

func (n *number) readSpelt(cell string) {
	body, sign := n.stripSignAndUnit(width.Fold.String(cell))
	if body == "" && sign == '-' && n.unit != 0 && n.unit != '%' {
		body, sign = "0", 0 // the accounting format writes zero as $-
	}
	if body == "" || !isDigit(body[len(body)-1]) {
		return
	}
	if strings.Trim(body, "0123456789") == "" && (len(body) > maxDigits || sign == '+' && len(body) >= phoneDigits) ||
		len(body) > 1 && body[0] == '0' && isDigit(body[1]) && strings.Trim(body, "0123456789.,") == "" && strings.Count(body, ".") < 2 {
		n.identifier = true
		return
	}
	if strings.Count(body, ".") == 3 {
		if _, err := netip.ParseAddr(body); err == nil {
			return
		}
	}
	for reading, marks := range [2]string{decimalPoint: ".,", decimalComma: ",."} {
		plain, ok := plainSpelling(body, marks[0], rune(marks[1]))
		if !ok {
			continue
		}
		value, err := strconv.ParseFloat(plain, 64)
		if sign == '-' {
			value = -value
		}
		n.hasFraction[reading] = strings.ContainsAny(plain, ".eE")
		n.value[reading], n.valid[reading] = value, err == nil && (n.hasFraction[reading] || len(plain) <= maxDigits && (sign != '+' || len(plain) < phoneDigits))
	}
	if !n.hasFraction[decimalComma] && n.valid[decimalComma] && strings.ContainsAny(body, spaces+".") {
		n.grouped = len(strconv.Itoa(int(n.value[decimalComma])))
	}
	_, err := strconv.ParseFloat(cell, 64)
	n.respelt = err != nil
}

// stripSignAndUnit takes off one sign, in any of its spellings, and one unit.
func (n *number) stripSignAndUnit(cell string) (body string, sign byte) {
	for body = cell; body != ""; body = strings.TrimSpace(body) {
		first, firstSize := utf8.DecodeRuneInString(body)
		last, lastSize := utf8.DecodeLastRuneInString(body)
		switch {
		case sign == 0 && first == '(' && last == ')':
			body, sign = body[1:len(body)-1], '-'
		case sign == 0 && first == '+':
			body, sign = body[1:], '+'
		case sign == 0 && (first == '-' || first == '−' || first == '–'):
			body, sign = body[firstSize:], '-'
		case sign == 0 && last == '-':
			body, sign = body[:len(body)-1], '-'
		case n.unit == 0 && unicode.Is(unicode.Sc, first):
			body, n.unit = body[firstSize:], first
		case n.unit == 0 && (last == '%' || unicode.Is(unicode.Sc, last)):
			body, n.unit = body[:len(body)-lastSize], last
		default:
			return body, sign
		}
	}
	return "", sign
}

// plainSpelling returns digits with these marks as SQL writes them.
func plainSpelling(body string, decimal byte, thousands rune) (string, bool) {
	mantissa, exponent := body, ""
	if e := strings.IndexAny(body, "eE"); e >= 0 {
		mantissa, exponent = body[:e], body[e:]
	}
	whole, fraction, hasMark := strings.Cut(mantissa, string(decimal))
	// 12E3 without a mark or a sign is more often a code.
	if exponent != "" && (!allDigits(strings.TrimLeft(exponent[1:], "+-")) || !hasMark && allDigits(exponent[1:])) || hasMark && !allDigits(fraction) {
		return "", false
	}
	if at := strings.IndexFunc(whole, func(r rune) bool { return r < '0' || r > '9' }); at >= 0 {
		mark, _ := utf8.DecodeRuneInString(whole[at:])
		groups := strings.Split(whole, string(mark))
		if mark != thousands && !strings.ContainsRune(spaces+"'’", mark) || !areThousands(groups, mark == ',') {
			return "", false
		}
		whole = strings.Join(groups, "")
	}
	if hasMark {
		return whole + "." + fraction + exponent, whole != "" || decimal == '.'
	}
	return whole + exponent, whole != ""
}

// areThousands accepts 1 234 567, and if lakhs is set India's 12,34,567 too.
func areThousands(groups []string, lakhs bool) bool {
	last := len(groups) - 1
	for i, group := range groups {
		switch size := len(group); {
		case !allDigits(group) || size > 3:
			return false
		case i == 0 && group[0] == '0', i > 0 && size != 3 && (i == last || size != 2 || !lakhs):
			return false
		}
	}
	return true
}

func allDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
