package(default_visibility = ["//cli:__subpackages__"])

cc_library(
    name = "items",
    srcs = [
        "items.cc",
        "line_forms.cc",
        "line_forms.h",
        "line_reader.cc",
        "line_reader.h",
        "message_options.cc",
        "pipeline.cc",
        "pipeline.h",
        "progress.cc",
        "progress.h",
    ],
    hdrs = [
        "converter.h",
        "items.h",
        "message_options.h",
    ],
    deps = [
        "//cli:command",
        "//cli/io:flags",
        "//cli/io:input",
        "//cli/io:output",
        "//cli/io:text_forms",
        "//cli/io:text_shape",
        "//core/base:bytes",
        "//core/base:secret",
        "//core/base:status",
        "//core/envelopes",
        "//core/schemes:scheme",
        "//util:files",
        "//util:mutex",
        "@system//:absl",
        "@system//:sodium",
    ],
)
