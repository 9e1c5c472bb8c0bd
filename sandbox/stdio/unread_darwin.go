package stdio

const fionread = 0x4004667f
