#![no_main]

hlo_fuzz::target!(pipeline, PIPELINES);
