package main

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"strconv"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/catalog"
)

// A manifest is a bundle's manifest.json, in MCPB's version 0.3.
type manifest struct {
	ManifestVersion string `json:"manifest_version"`
	Name            string `json:"name"`
	DisplayName     string `json:"display_name"`
	Version         string `json:"version"`
	Description     string `json:"description"`
	Author          named  `json:"author"`
	License         string `json:"license"`
	Server          struct {
		Type       string `json:"type"`
		EntryPoint string `json:"entry_point"`
		Config     struct {
			Command string            `json:"command"`
			Args    []string          `json:"args"`
			Env     map[string]string `json:"env"`
		} `json:"mcp_config"`
	} `json:"server"`
	Tools []named `json:"tools"`
	// ToolsGenerated says that the settings can change the list.
	ToolsGenerated bool `json:"tools_generated"`
	Compatibility  struct {
		Platforms []string `json:"platforms"`
	} `json:"compatibility"`
	// UserConfig holds a field by key, in the order that the dialog shows them.
	UserConfig jsontext.Value `json:"user_config"`
}

type named struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
}

// A field is one line of the host's settings dialog.
type field struct {
	Type        string `json:"type"`
	Title       string `json:"title"`
	Description string `json:"description"`
	Required    bool   `json:"required"`
	Default     any    `json:"default,omitzero"`
	Multiple    bool   `json:"multiple,omitzero"`
	Sensitive   bool   `json:"sensitive,omitzero"`
}

func bundleManifest(server catalog.Server, p platform) ([]byte, error) {
	m := manifest{
		ManifestVersion: "0.3", Name: "mcpkit-" + server.Name, DisplayName: "mcpkit " + server.Name, Version: server.Version,
		Description: server.Description, Author: named{Name: "The mcpkit authors"}, License: "MIT", ToolsGenerated: true,
	}
	m.Compatibility.Platforms = []string{strings.Replace(p.os, "windows", "win32", 1)}
	m.Server.Type, m.Server.EntryPoint = "binary", p.program(server.Binary)
	config := &m.Server.Config
	config.Command, config.Env = "${__dirname}/"+m.Server.EntryPoint, map[string]string{}
	for _, tool := range server.Tools {
		m.Tools = append(m.Tools, named{tool.Name, tool.Description})
	}

	var fields []string
	for _, setting := range server.Settings {
		if setting.Shared || setting.CommandLineOnly {
			continue
		}
		key := strings.ReplaceAll(setting.Name, "-", "_")
		switch value := "${user_config." + key + "}"; {
		case setting.Positional:
			config.Args = append(config.Args, value)
		case setting.IsPath(): // a variable would be split at a comma in the path
			config.Args = append(config.Args, "--"+setting.Name+"="+value)
		default:
			config.Env[setting.Env] = value
		}
		encoded, err := json.Marshal(fieldFor(setting))
		if err != nil {
			return nil, err
		}
		fields = append(fields, strconv.Quote(key)+":"+string(encoded))
	}
	m.UserConfig = jsontext.Value("{" + strings.Join(fields, ",") + "}")
	return json.Marshal(m, json.Deterministic(true), jsontext.WithIndent("  "))
}

// fieldFor gives every optional field a default, without which a host passes a
// blank one as its placeholder.
func fieldFor(setting catalog.Setting) field {
	title := strings.ToUpper(setting.Name[:1]) + strings.ReplaceAll(setting.Name[1:], "-", " ")
	f := field{Type: "string", Title: title, Description: setting.Description, Default: setting.Default, Sensitive: setting.Secret}
	switch {
	case setting.Type == "boolean":
		f.Type, f.Default = "boolean", setting.Default == "true"
	case setting.Value == "DIR":
		f.Type = "directory"
	case setting.Value == "FILE":
		f.Type = "file"
	case setting.Enum != nil:
		f.Description += " (" + strings.Join(setting.Enum, " or ") + ")"
	case setting.Repeatable:
		f.Description += " (separate several with commas)"
	}
	if setting.Positional {
		f.Required, f.Multiple, f.Default = true, true, nil
	}
	return f
}
