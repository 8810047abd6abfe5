// simdjson_peer FILE PASSES: reads with simdjson On-Demand the fields of a pod list that a summary
// needs, and classifies nothing. Each pass prints its CPU seconds and the pods in each phase.
#include <ctime>
#include <iostream>
#include <map>
#include <simdjson.h>

using namespace simdjson;
using std::string_view;

namespace {

size_t checksum; // so that no read is optimised away

template <typename Visit> void members(ondemand::value value, Visit visit) {
    for (ondemand::field field : value.get_object()) visit(field.key(), field.value());
}

template <typename Visit> void items(ondemand::value value, Visit visit) {
    for (ondemand::value item : value.get_array()) visit(item);
}

void text(ondemand::value value) {
    if (!value.is_null()) checksum += string_view(value.get_string()).size();
}

void metadata(ondemand::value value) {
    members(value, [](auto key, auto field) {
        if (key == "name" || key == "namespace" || key == "uid" || key == "creationTimestamp" ||
            key == "deletionTimestamp") {
            text(field);
        } else if (key == "generation") {
            checksum += int64_t(field);
        } else if (key == "ownerReferences") {
            items(field, [](auto owner) {
                members(owner, [](auto key, auto field) {
                    if (key == "kind" || key == "name" || key == "uid") {
                        text(field);
                    } else if (key == "controller") {
                        checksum += bool(field);
                    }
                });
            });
        }
    });
}

void spec(ondemand::value value) {
    members(value, [](auto key, auto field) {
        if (key == "containers") {
            items(field, [](auto) { checksum++; });
        } else if (key == "restartPolicy" || key == "nodeName") {
            text(field);
        } else if (key == "initContainers") {
            items(field, [](auto container) {
                members(container, [](auto key, auto field) {
                    if (key == "name" || key == "restartPolicy") text(field);
                });
            });
        }
    });
}

void state(ondemand::value value) {
    members(value, [](auto, auto kind) {
        members(kind, [](auto key, auto field) {
            if (key == "startedAt" || key == "finishedAt" || key == "reason" || key == "message") {
                text(field);
            } else if (key == "exitCode" || key == "signal") {
                checksum += int64_t(field);
            }
        });
    });
}

void container_status(ondemand::value value) {
    members(value, [](auto key, auto field) {
        if (key == "name") {
            text(field);
        } else if (key == "state" || key == "lastState") {
            state(field);
        } else if (key == "ready" || key == "started") {
            checksum += bool(field);
        } else if (key == "restartCount") {
            checksum += int64_t(field);
        }
    });
}

void condition(ondemand::value value) {
    members(value, [](auto key, auto field) {
        if (key == "type" || key == "status" || key == "lastTransitionTime" || key == "reason" ||
            key == "message") {
            text(field);
        }
    });
}

using phase_counts = std::map<std::string, size_t, std::less<>>;

void status(ondemand::value value, phase_counts &phases) {
    members(value, [&](auto key, auto field) {
        if (key == "phase") {
            string_view phase = field.get_string();
            auto known = phases.find(phase);
            (known != phases.end() ? known->second : phases[std::string(phase)])++;
        } else if (key == "conditions") {
            items(field, condition);
        } else if (key == "containerStatuses" || key == "initContainerStatuses") {
            items(field, container_status);
        } else if (key == "reason" || key == "message") {
            text(field);
        }
    });
}

} // namespace

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    padded_string json = padded_string::load(argv[1]);
    ondemand::parser parser; // kept, so that only the first pass allocates
    for (int pass = 0; pass < std::atoi(argv[2]); pass++) {
        phase_counts phases;
        std::clock_t started = std::clock();
        ondemand::document document = parser.iterate(json);
        for (ondemand::value pod : document["items"].get_array()) {
            members(pod, [&](auto key, auto field) {
                if (key == "metadata") metadata(field);
                if (key == "spec") spec(field);
                if (key == "status") status(field, phases);
            });
        }
        std::cout << double(std::clock() - started) / CLOCKS_PER_SEC;
        for (const auto &[phase, count] : phases) std::cout << ' ' << phase << '=' << count;
        std::cout << '\n';
    }
    return checksum == 0;
}
