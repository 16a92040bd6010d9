//! Runs the built command as a user does.

#![cfg(test)]

mod adoption;
mod commands;
mod diff;
mod explain;
mod fixes;
mod inputs;
mod limits;
mod plans;
mod previews;
mod pulumi;
mod python;
mod rough_input;
mod secrets;
