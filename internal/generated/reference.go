package generated

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/catalog"
)

// A page is Markdown under construction.
type page struct{ strings.Builder }

func (p *page) paragraph(format string, args ...any) { fmt.Fprintf(p, "\n"+format+"\n", args...) }

func (p *page) table(header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	p.paragraph("| %s |\n|%s", strings.Join(header, " | "), strings.Repeat("---|", len(header)))
	for _, row := range rows {
		for _, cell := range row {
			p.WriteString("| " + strings.NewReplacer("|", `\|`, "\n", " ").Replace(cell) + " ")
		}
		p.WriteString("|\n")
	}
}

func reference(server catalog.Server) string {
	var p page
	config, _ := json.Marshal(server.Example, jsontext.WithIndent("  ")) // only strings
	p.paragraph("## Host config\n\n```json\n%s\n```", config)

	var settings [][]string
	for _, s := range server.Settings {
		if !s.Shared {
			settings = append(settings, []string{code(s.Usage()), code(s.Env), code(s.Default), s.Description})
		}
	}
	p.paragraph("## Settings\n\nIt takes the [flags of every server](../../docs/settings.md).")
	p.table([]string{"Setting", "Variable", "Default", "Meaning"}, settings)

	p.paragraph("## Tools")
	for _, tool := range server.Tools {
		p.paragraph("### %s\n\n%s", tool.Name, tool.Description)
		p.table([]string{"Argument", "Type", "Default", "Meaning"}, paramRows("", tool.Parameters))
		p.paragraph("Returns: %s\n\n%s", tool.Returns, toolFacts(tool))
	}

	var others [][]string
	for _, r := range server.Resources {
		others = append(others, []string{"resource", code(r.URI), r.Description})
	}
	for _, prompt := range server.Prompts {
		others = append(others, []string{"prompt", code(prompt.Name), prompt.Description})
	}
	if len(others) > 0 {
		p.paragraph("## Resources and prompts")
		p.table([]string{"Kind", "Name", "Meaning"}, others)
	}
	return p.String()
}

func toolFacts(tool catalog.Tool) string {
	facts := "Effect: " + tool.Effect
	if tool.ReachesOutside {
		facts += ", over the network"
	}
	facts += ". Time limit: " + tool.Timeout + "."
	if len(tool.EnabledBy) > 0 {
		facts += " Needs " + code(strings.Join(tool.EnabledBy, "` and `")) + "."
	}
	if len(tool.DisabledBy) > 0 {
		facts += " Removed by " + code(strings.Join(tool.DisabledBy, "` or `")) + "."
	}
	return facts
}

func paramRows(prefix string, params []catalog.Param) (rows [][]string) {
	for _, param := range params {
		fallback := ""
		if param.Required {
			fallback = "required"
		} else if param.Default != nil {
			fallback = code(fmt.Sprint(param.Default))
		}
		rows = append(rows, []string{code(prefix + param.Name), param.TypeText(), fallback, param.Description})
		rows = append(rows, paramRows(prefix+param.Name+".", param.Fields)...)
		if param.Items != nil {
			rows = append(rows, paramRows(prefix+param.Name+"[].", param.Items.Fields)...)
		}
	}
	return rows
}

func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}
