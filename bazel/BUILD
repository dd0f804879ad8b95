package(default_visibility = ["//visibility:public"])

exports_files([
    "kernel_narrow_test.sh",
    "kernel_symbols_test.sh",
])

config_setting(
    name = "x86_64",
    values = {"cpu": "k8"},
)

# Bazel takes a cross compiler for the host's own. Where this matches, it wins over x86_64.
config_setting(
    name = "x86_64_to_aarch64",
    define_values = {"cross": "aarch64"},
    values = {"cpu": "k8"},
)

# Sanitizers bring their own allocator: build them with --define=allocator=system.
config_setting(
    name = "system_allocator",
    define_values = {"allocator": "system"},
)

# No symbol of jemalloc needs to be named for it to replace malloc, so keep the linker from
# dropping it.
cc_library(
    name = "jemalloc",
    linkopts = select({
        ":system_allocator": [],
        "//conditions:default": ["-Wl,--push-state,--no-as-needed,-ljemalloc,--pop-state"],
    }),
)
