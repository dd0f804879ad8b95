cc_library(
    name = "operations",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//server/call:__pkg__"],
    deps = [
        "//core/base:status",
        "//core/envelopes",
        "//core/schemes:registry",
        "//keystore:key_set",
        "//proto:kem_messages",
        "//server/access:policy",
        "//server/ephemeral",
        "//util:log",
        "@system//:absl",
        "@system//:protobuf",
    ],
)
