//! `openclaw troupe doctor`.
