package needs

var FullySeen = fullySeen
