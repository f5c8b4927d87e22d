package catalog

import "go.yaml.in/yaml/v4"

// UnmarshalYAML keeps a string's default as it was typed. YAML alone would read
// 007 and 1.10 as numbers, and 2024-01-05 as a time.
func (p *Param) UnmarshalYAML(node *yaml.Node) error {
	type fields Param // without this method
	if err := node.Load((*fields)(p), yaml.WithKnownFields()); err != nil {
		return err
	}
	if p.Type != String || p.Default == nil || p.HoldsJSON {
		return nil
	}
	var typed struct {
		Default string `yaml:"default"`
	}
	err := node.Load(&typed)
	p.Default = typed.Default
	return err
}
