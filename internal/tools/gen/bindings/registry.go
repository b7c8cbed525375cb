package main

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"os"
	"slices"
	"strings"
)

type node struct {
	API string `xml:"api,attr"`
}

// isVulkan tells a node from those of Vulkan SC, which shares the file.
func (n node) isVulkan() bool {
	return n.API == "" || slices.Contains(strings.Split(n.API, ","), "vulkan")
}

// declaration is a member or a parameter.
type declaration struct {
	node
	Type   string `xml:"type"`
	Name   string `xml:"name"`
	Length string `xml:"enum"`
	Text   string `xml:",chardata"` // stars, brackets and the width of a bit field
	Value  string `xml:"values,attr"`
}

type dataType struct {
	node
	Name     string        `xml:"name,attr"`
	Inner    string        `xml:"name"`
	Base     string        `xml:"type"`
	Alias    string        `xml:"alias,attr"`
	Category string        `xml:"category,attr"`
	Extends  string        `xml:"structextends,attr"`
	Members  []declaration `xml:"member"`
}

type enumerant struct {
	node
	Name      string `xml:"name,attr"`
	Value     string `xml:"value,attr"`
	Bit       string `xml:"bitpos,attr"`
	Offset    *int   `xml:"offset,attr"`
	Extension int    `xml:"extnumber,attr"`
	Sign      string `xml:"dir,attr"`
	Extends   string `xml:"extends,attr"`
}

type command struct {
	node
	Proto      declaration   `xml:"proto"`
	Parameters []declaration `xml:"param"`
}

type document struct {
	Types []dataType `xml:"types>type"`
	Enums []struct {
		Name   string      `xml:"name,attr"`
		Values []enumerant `xml:"enum"`
	} `xml:"enums"`
	Commands   []command   `xml:"commands>command"`
	Promoted   []enumerant `xml:"feature>require>enum"`
	Extensions []struct {
		Number int         `xml:"number,attr"`
		Enums  []enumerant `xml:"require>enum"`
	} `xml:"extensions>extension"`
}

// registry is vk.xml by name.
type registry struct {
	types    map[string]dataType
	commands map[string]command
	values   map[string]string // as Go writes them
	results  map[string]string // the name of each VkResult, by value
}

func load(path string) (*registry, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var d document
	if err := xml.Unmarshal(data, &d); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	r := &registry{map[string]dataType{}, map[string]command{}, map[string]string{}, map[string]string{}}
	notVulkan := func(d declaration) bool { return !d.isVulkan() }
	for _, t := range d.Types {
		if t.isVulkan() {
			t.Name, t.Members = cmp.Or(t.Name, t.Inner), slices.DeleteFunc(t.Members, notVulkan)
			r.types[t.Name] = t
		}
	}
	for _, c := range d.Commands {
		if c.isVulkan() {
			c.Parameters = slices.DeleteFunc(c.Parameters, notVulkan)
			r.commands[c.Proto.Name] = c
		}
	}
	for _, group := range d.Enums {
		r.addValues(group.Values, group.Name, 0)
	}
	r.addValues(d.Promoted, "", 0)
	for _, extension := range d.Extensions {
		r.addValues(extension.Enums, "", extension.Number)
	}
	return r, nil
}

func (r *registry) addValues(list []enumerant, group string, extension int) {
	const extensionBase, perExtension = 1_000_000_000, 1000
	for _, e := range list {
		value := e.Value
		switch {
		case e.Offset != nil:
			value = fmt.Sprint(e.Sign, extensionBase+(cmp.Or(e.Extension, extension)-1)*perExtension+*e.Offset)
		case e.Bit != "":
			value = "1 << " + e.Bit
		case value == "(~0U)":
			value = "1<<32 - 1"
		}
		if value == "" || !e.isVulkan() {
			continue
		}
		r.values[e.Name] = value
		if cmp.Or(e.Extends, group) == "VkResult" {
			r.results[value] = e.Name
		}
	}
}
