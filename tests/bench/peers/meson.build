# Generated while configuring, so that the linter finds the headers without a build.
flat_header = configure_file(input: 'saves.fbs', output: 'saves_generated.h',
  command: [find_program('flatc'), '--cpp', '-o', meson.current_build_dir(), '@INPUT@'])
proto_source = configure_file(input: 'saves.proto', output: 'saves.pb-c.c',
  command: [find_program('protoc-c'), '--proto_path=' + meson.current_source_dir(),
            '--c_out=' + meson.current_build_dir(), 'saves.proto'])

peer_deps = [jansson, zstd]
foreach name : ['RapidJSON', 'simdjson', 'flatbuffers', 'libprotobuf-c']
  peer_deps += dependency(name, include_type: 'system')
endforeach

# simdjson On Demand uses vector instructions only if it is compiled for them.
peer_arguments = ['-DNDEBUG', '-isystem' + meson.current_build_dir()]
peer_arguments += meson.get_compiler('cpp').get_supported_arguments('-march=native')

executable('bench_peers', 'files.cpp', 'links.cpp', 'peer_job.cpp', 'with_cereal.cpp',
  'with_flatbuffers.cpp', 'with_jansson.cpp', 'with_protobuf.cpp', 'with_rapidjson.cpp',
  'with_simdjson.cpp', proto_source, link_with: bench_runner, dependencies: peer_deps,
  cpp_args: peer_arguments, implicit_include_directories: false, link_args: bench_link_arguments)
