//! How far one agent's tool reaches, beside another agent's.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Machine {
    Sandbox,
    /// A paired device.
    Node,
    Gateway,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Range<'h> {
    pub machine: Machine,
    /// The settings that hold it in there, such as an allowlist or an approval.
    pub guards: [Option<&'h str>; 3],
}

impl Range<'_> {
    pub const FREE: Self = Self { machine: Machine::Gateway, guards: [None; 3] };

    /// Two different guards may each let through what the other stops.
    pub fn covers(self, other: Self) -> bool {
        self == other
            || (self.guards == Self::FREE.guards
                && (self.machine == other.machine
                    || (self.machine, other.machine) == (Machine::Gateway, Machine::Sandbox)))
    }
}
