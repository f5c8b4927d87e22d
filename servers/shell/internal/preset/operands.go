package preset

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mcpkit/mcpkit/servers/shell/internal/flags"
)

func oneInput(args flags.Args) string {
	if len(args.Operands()) > 1 {
		return "would write to its second file"
	}
	return ""
}

func onlyFormat(args flags.Args) string {
	if slices.ContainsFunc(args.Operands(), func(operand string) bool { return !strings.HasPrefix(operand, "+") }) {
		return "takes only a +FORMAT, since another operand would set the clock"
	}
	return ""
}

// noModules refuses what makes jq load a file. Directives can only start a filter.
func noModules(args flags.Args) string {
	operands := args.Operands()
	if len(operands) == 0 {
		return ""
	}
	filter := strings.TrimSpace(operands[0])
	starts := func(prefix string) bool { return strings.HasPrefix(filter, prefix) }
	if slices.ContainsFunc([]string{"import", "include", "module", "#"}, starts) || strings.Contains(filter, "modulemeta") {
		return "may not load modules, so a filter cannot start with import, include, module or a comment"
	}
	return ""
}

func onlyPrints(args flags.Args) string {
	var scripts []string
	for _, arg := range args.Only("-e --expression") {
		scripts = append(scripts, arg.Value)
	}
	if operands := args.Operands(); scripts == nil && len(operands) > 0 {
		scripts = operands[:1]
	}
	if slices.ContainsFunc(scripts, func(script string) bool { return !printingScript().MatchString(script) }) {
		return "takes only commands that print, such as p, d, q, = and s///, with no delimiter or backslash inside [ ]"
	}
	return ""
}

// printingScript matches the sed scripts that can neither open a file nor run a
// program. Brackets may not hold the delimiter or a backslash, where seds disagree.
var printingScript = sync.OnceValue(func() *regexp.Regexp {
	delimited := func(form, delimiter string) string {
		form = strings.ReplaceAll(form, "PATTERN", `(?:[^@\\\[\n]|\\[^c\n]|\[(?:\^PLAIN|[^@\\\[\]\n^]|\[:[a-z]+:\])(?:PLAIN|\[:[a-z]+:\])*\])*`)
		return strings.NewReplacer("@", delimiter).Replace(strings.ReplaceAll(form, "PLAIN", `[^@\\\[\]\n]`))
	}
	address := `(?:[0-9]+(?:~[0-9]+)?|\$|` + delimited("@PATTERN@I?", "/") + ")"
	actions := []string{"[pdq=lnNPDgGhHx]"}
	for _, delimiter := range []string{"/", `\|`, "#", ","} {
		actions = append(actions, delimited(`s@PATTERN@(?:[^@\\\n]|\\[^c\n])*@[gpiI0-9]*`, delimiter))
	}
	lines := ` *(?:` + address + `(?:,(?:` + address + `|\+[0-9]+))? *!? *)?`
	one := `(?:` + lines + `\{)*` + lines + `(?:` + strings.Join(actions, "|") + `) *(?:;? *\} *)*`
	return regexp.MustCompile(`^` + one + `(?:;` + one + `)*;?$`)
})
