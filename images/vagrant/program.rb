# frozen_string_literal: true

require "vagrant/util/subprocess"

# What the Vagrantfile does on the host.
module Factotum
  def self.run(*command)
    result = Vagrant::Util::Subprocess.execute(*command)
    raise "#{command.first} failed: #{result.stderr}" unless result.exit_code.zero?
  end
end
