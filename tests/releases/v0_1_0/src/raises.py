raise RuntimeError("no device")
